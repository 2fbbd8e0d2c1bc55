"""NFC and its relatives, a cluster at a time so that each change keeps its place."""

import re
import unicodedata
from functools import cache
from typing import Literal

import regex

from inspector.engine.memo import Memo
from inspector.engine.spec import Unicode
from inspector.engine.stages.replacements import Rewritten, apply_replacements
from inspector.engine.stages.rewrite import Rewriter
from inspector.engine.stages.stage import Position
from inspector.engine.tables import named_class

# What can join, or change places with, the character before it under any of the four forms.
ATTACHED = r"[\P{ccc=0}\p{NFC_QC=M}\u0f73\u0f75\u0f81\u3131-\u318e\uff9e-\uffdc]"
_LONG_CLUSTER = 64
_RUN_OF_MARKS = r"\P{ccc=0}{2,}"
_DECOMPOSED: dict[str, Literal["NFD", "NFKD"]] = {"NFC": "NFD", "NFD": "NFD", "NFKC": "NFKD", "NFKD": "NFKD"}


@cache
def _newer_characters() -> re.Pattern[str]:
    """`tokenizers` normalises with Unicode 9, and leaves later characters where they are."""
    return re.compile(f"({named_class('newer-than-normaliser')})")


def ruled_out(form: str) -> str:
    """The class of characters that never stand in a text of this form."""
    return rf"\p{{{form}_QC=N}}"


class UnicodeNormalizer(Rewriter):
    def __init__(self, step: Unicode) -> None:
        self.step = step
        self._form = step.form
        self._attached = regex.compile(ATTACHED)
        # A character with all that is attached to it, or one that the form rules out even alone.
        self._clusters = regex.compile(rf"(?s).?{ATTACHED}+|{ruled_out(step.form)}")
        self._normalized = Memo(self._normalize_cluster)

    def rewrite(self, text: str, position: Position) -> Rewritten:
        if text.isascii() or unicodedata.is_normalized(self._form, text):
            return text, []
        normalized = self._normalized
        replacements = []
        for cluster in self._clusters.finditer(text, concurrent=False):
            old = cluster[0]
            new = normalized[old]
            if new != old:
                replacements.append((cluster.start(), cluster.end(), new))
        return apply_replacements(text, replacements)

    def keeps_apart(self, left: str, right: str) -> bool:
        return not self._attached.match(right)

    def _normalize_cluster(self, cluster: str) -> str:
        # The newer characters come at the odd places.
        parts = _newer_characters().split(cluster)
        for at in range(0, len(parts), 2):
            parts[at] = unicodedata.normalize(self._form, self._in_order(parts[at]))
        return "".join(parts)

    def _in_order(self, cluster: str) -> str:
        """`unicodedata` sorts marks in quadratic time, so a long run is handed over sorted."""
        if len(cluster) < _LONG_CLUSTER:
            return cluster
        form = _DECOMPOSED[self._form]
        decomposed = cluster.translate({ord(char): unicodedata.normalize(form, char) for char in set(cluster)})
        return regex.sub(_RUN_OF_MARKS, _sorted_marks, decomposed)


def _sorted_marks(run: "regex.Match[str]") -> str:
    """A class at a time, since a list of the marks would take forty times their size."""
    marks = run[0]
    class_of = {ord(mark): unicodedata.combining(mark) for mark in set(marks)}
    in_order = []
    for wanted in sorted(set(class_of.values())):
        others = [code for code in class_of if class_of[code] != wanted]
        in_order.append(marks.translate(dict.fromkeys(others)))
    return "".join(in_order)
