"""SentencePiece's compiled normalisation rules: a double-array trie of byte strings, then their replacements."""

import re
import sys
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

import regex

from inspector.engine.memo import Memo
from inspector.engine.records import utf8
from inspector.engine.spec import Charsmap
from inspector.engine.stages.rewrite import Change, Rewriter, Rewritten, apply_changes
from inspector.engine.stages.stage import Position
from inspector.engine.tables import class_body
from inspector.errors import TokviewError

_LABEL = 0x8000_00FF
_HAS_VALUE = 0x100
_SHORT_GRAPHEME = 6
_LONGEST_RULE = 64
# Flags come first because `\X` counts back through every flag before them.
_GRAPHEME = regex.compile(r"\p{GCB=RI}{2}[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]*|\X")
_STICKY = regex.compile(
    r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=Prepend}\p{GCB=L}\p{GCB=V}\p{GCB=T}\p{GCB=RI}\r]"
)


class _Trie:
    def __init__(self, blob: bytes) -> None:
        size = int.from_bytes(blob[:4], "little")
        if not size or size % 4 or 4 + size > len(blob):
            raise TokviewError("the precompiled normaliser is cut short")
        self._units = array("I", blob[4 : 4 + size])
        if sys.byteorder == "big":
            self._units.byteswap()
        self._replacements = blob[4 + size :]

    def _base(self, node: int) -> int:
        unit = self._units[node]
        return node ^ (unit >> 10 << ((unit & 0x200) >> 6))

    def prefixes(self, data: bytes) -> Iterator[tuple[int, str]]:
        """The length and the replacement of each rule that `data` starts with, shortest first."""
        try:
            base = self._base(0)
            for length, byte in enumerate(data, 1):
                node = base ^ byte
                if not byte or node >= len(self._units) or self._units[node] & _LABEL != byte:
                    return
                base = self._base(node)
                if self._units[node] & _HAS_VALUE:
                    start = self._units[base] & 0x7FFF_FFFF
                    yield length, self._replacements[start : self._replacements.index(0, start)].decode()
        except (IndexError, ValueError):
            raise TokviewError("the precompiled normaliser is corrupt") from None

    def later_bytes(self) -> set[int]:
        """The bytes that some rule has after its first."""
        children = defaultdict(list)
        for node, unit in enumerate(self._units):
            if 0 < unit & _LABEL < 256:
                children[node ^ unit & _LABEL].append(node)
        seen: set[int] = set()
        level = children[self._base(0)]
        while level := list({child for node in level for child in children[self._base(node)]} - seen):
            seen.update(level)
        return {self._units[node] & _LABEL for node in seen}


class CharsmapNormalizer(Rewriter):
    def __init__(self, step: Charsmap) -> None:
        self._step = step
        self._trie = _Trie(step.blob)
        self._keep = re.compile("|".join(map(re.escape, sorted(step.keep, key=len, reverse=True))) or "(?!)")
        self._changes = Memo(self._by_grapheme if step.by_grapheme else self._by_longest_match)
        self._replacement = Memo(self._grapheme_replacement)

    @cached_property
    def _plain(self) -> str:
        """The ASCII characters that no rule changes alone, or reaches from the left."""
        reached = set() if self._step.by_grapheme else self._trie.later_bytes() | set("".join(self._step.keep).encode())
        return "".join(chr(b) for b in range(32, 127) if b not in reached and not any(self._trie.prefixes(bytes([b]))))

    @cached_property
    def _suspects(self) -> "regex.Pattern[str]":
        """The stretches in which a rule could apply."""
        # `regex` tries a class's members one by one, so they go in as runs.
        runs = re.findall("[^\0]+", "".join(c if c in self._plain else "\0" for c in map(chr, range(32, 127))))
        body = class_body((ord(run[0]), ord(run[-1])) for run in runs)
        plain, other = (f"[{body}]", f"[^{body}]") if body else ("(?!)", ".")
        return regex.compile(rf"(?s){plain}?{other}++(?:(?<=\p{{GCB=Prepend}}).{other}*+)*+")

    def keeps_apart(self, left: str, right: str) -> bool:
        return not _STICKY.search(left + right) if self._step.by_grapheme else right in self._plain

    def rewrite(self, text: str, position: Position) -> Rewritten:
        changed = (
            (at.start(), inner)
            for at in self._suspects.finditer(text, concurrent=False)
            if (inner := self._changes[at[0]])
        )
        return apply_changes(text, [(at + start, at + end, new) for at, inner in changed for start, end, new in inner])

    def _by_longest_match(self, text: str) -> list[Change]:
        changes, at = [], 0
        while at < len(text):
            ahead = utf8(text[at : at + _LONGEST_RULE])
            if kept := self._keep.match(text, at):
                at = kept.end()
            elif rules := list(self._trie.prefixes(ahead)):
                length, new = rules[-1]
                end = at + len(ahead[:length].decode(errors="replace"))
                changes.append((at, end, new))
                at = end
            else:
                at += 1
        return changes

    def _by_grapheme(self, text: str) -> list[Change]:
        old = _GRAPHEME.findall(text, concurrent=False)
        if (new := list(map(self._replacement.__getitem__, old))) == old:
            return []
        return [(end - len(a), end, b) for a, b, end in zip(old, new, accumulate(map(len, old))) if a != b]

    def _grapheme_replacement(self, grapheme: str) -> str:
        """The shortest rule replaces the whole of a short grapheme; a long one goes a character at a time."""
        data = utf8(grapheme)
        if len(data) < _SHORT_GRAPHEME and (rule := next(self._trie.prefixes(data), None)):
            return rule[1]
        return "".join(map(self._replacement.__getitem__, grapheme)) if len(grapheme) > 1 else grapheme
