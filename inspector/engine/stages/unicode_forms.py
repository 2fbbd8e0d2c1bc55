"""NFC and its relatives, a cluster at a time so that each change keeps its place."""

import re
import unicodedata
from functools import cache

import regex

from inspector.engine.memo import Memo
from inspector.engine.spec import Unicode
from inspector.engine.stages.rewrite import Rewriter, Rewritten, apply_changes
from inspector.engine.stages.stage import Position
from inspector.engine.tables import named_class

# What can join, or change places with, the character before it under any of the four forms.
_ATTACHED = r"[\P{ccc=0}\p{NFC_QC=M}\u0f73\u0f75\u0f81\u3131-\u318e\uff9e-\uffdc]"
_LONG_CLUSTER = 64


@cache
def _newer_characters() -> re.Pattern[str]:
    """`tokenizers` normalises with Unicode 9, and leaves later characters where they are."""
    return re.compile(f"({named_class('newer-than-normaliser')})")


class UnicodeNormalizer(Rewriter):
    def __init__(self, step: Unicode) -> None:
        self._form = step.form
        self._attached = regex.compile(_ATTACHED)
        self._clusters = regex.compile(rf"(?s).?{_ATTACHED}+|\p{{{step.form}_QC=N}}")
        self._normalized = Memo(self._normalize_cluster)

    def rewrite(self, text: str, position: Position) -> Rewritten:
        if text.isascii() or unicodedata.is_normalized(self._form, text):
            return text, []
        clusters = self._clusters.finditer(text, concurrent=False)
        return apply_changes(text, [(*at.span(), new) for at in clusters if (new := self._normalized[at[0]]) != at[0]])

    def keeps_apart(self, left: str, right: str) -> bool:
        return not self._attached.match(right)

    def _normalize_cluster(self, cluster: str) -> str:
        parts = _newer_characters().split(cluster)
        parts[0::2] = [unicodedata.normalize(self._form, self._in_order(part)) for part in parts[0::2]]
        return "".join(parts)

    def _in_order(self, cluster: str) -> str:
        """`unicodedata` sorts marks in quadratic time, so a long run is handed over sorted."""
        if len(cluster) < _LONG_CLUSTER:
            return cluster
        decomposed = "".join([unicodedata.normalize("NFKD" if "K" in self._form else "NFD", char) for char in cluster])
        return regex.sub(r"\P{ccc=0}{2,}", lambda run: "".join(sorted(run[0], key=unicodedata.combining)), decomposed)
