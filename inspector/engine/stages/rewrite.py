"""Normalisers. Each gives the new text and the edits that lead back to the old one."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, repeat

from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.patterns.shape import shape_of
from inspector.engine.records import Edit, undo_edits, width
from inspector.engine.spec import Prepend, Replace, Strip, Translate
from inspector.engine.stages.stage import Position, Rest
from inspector.engine.tables import character_map

Change = tuple[int, int, str]
Rewritten = tuple[str, list[Edit]]

# Unicode's White_Space. `str.strip` would also take U+001C to U+001F.
WHITESPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


class Rewriter(ABC):
    @abstractmethod
    def rewrite(self, text: str, position: Position) -> Rewritten: ...

    def keeps_apart(self, left: str, right: str) -> bool:
        """Whether the text on each side of these two neighbours can be rewritten on its own."""
        return True

    def run(self, text: str, position: Position, rest: Rest) -> bytes:
        text, edits = self.rewrite(text, position)
        if position is Position.TEXT_START and edits and edits[0].at == edits[0].new == 0:
            position = Position.PIECE_START
        records = rest.run(text, position) if text else b""
        return undo_edits(records, edits) if edits else records


@lru_cache(maxsize=65536)
def _edits_between(old: str, new: str) -> tuple[int, tuple[Edit, ...]]:
    """The width of `new`, and the least edits that make it: what both have in common keeps its own place."""
    if len(old) == len(new) == 1 and width(old) == width(new):
        edits = []
    elif new and new in old:
        before, _, after = old.rpartition(new)
        edits = [Edit(0, 0, width(before)), Edit(width(new), 0, width(after))]
    elif old and old in new:
        before, _, after = new.partition(old)
        edits = [Edit(0, width(before), 0), Edit(width(before + old), width(after), 0)]
    else:
        edits = [Edit(0, width(new), width(old))]
    return width(new), tuple(edit for edit in edits if edit.new or edit.old)


def apply_changes(text: str, changes: Iterable[Change]) -> Rewritten:
    """Put the new text of each change in the place of `text[start:end]`."""
    parts: list[str] = []
    edits: list[Edit] = []
    copied = at = 0
    for start, end, new in changes:
        kept = text[copied:start]
        at += width(kept)
        new_width, inner_edits = _edits_between(text[start:end], new)
        for offset, grown, shrunk in inner_edits:
            edits.append(Edit(at + offset, grown, shrunk))
        parts += kept, new
        copied, at = end, at + new_width
    return ("".join([*parts, text[copied:]]) if parts else text), edits


class Translator(Rewriter):
    def __init__(self, step: Translate) -> None:
        self._table = character_map(step.table)

    def rewrite(self, text: str, position: Position) -> Rewritten:
        translated = text.translate(self._table)
        if translated == text:
            return text, []
        resized = [char for char in set(text) if _edits_between(char, self._table[ord(char)])[1]]
        if not resized:
            return translated, []
        places = re.finditer(f"[{re.escape(''.join(sorted(resized)))}]", text)
        return translated, apply_changes(text, ((*at.span(), self._table[ord(at[0])]) for at in places))[1]


class Replacer(Rewriter):
    def __init__(self, step: Replace) -> None:
        self._step = step
        self._matcher = matcher_for(step.pattern)

    def rewrite(self, text: str, position: Position) -> Rewritten:
        parts = self._matcher.parts(text)
        if len(parts) == 1:
            return text, []
        edges = list(accumulate(map(len, parts)))
        return apply_changes(text, zip(edges[0::2], edges[1::2], repeat(self._step.content)))

    def keeps_apart(self, left: str, right: str) -> bool:
        return shape_of(self._step.pattern).keeps_apart(left, right)


class Prepender(Rewriter):
    def __init__(self, step: Prepend) -> None:
        self._step = step
        self._edits = [Edit(0, width(step.text), 0)] if step.text else []

    def rewrite(self, text: str, position: Position) -> Rewritten:
        step = self._step
        applies = position is Position.TEXT_START if step.only_at_start else position is not Position.MIDDLE
        if not applies or (step.unless_present and text.startswith(step.text)):
            return text, []
        return step.text + text, self._edits


class Stripper(Rewriter):
    def __init__(self, step: Strip) -> None:
        self._step = step
        self._blanks = " " if step.only_spaces else WHITESPACE

    def rewrite(self, text: str, position: Position) -> Rewritten:
        strips_left = self._step.left and position is not Position.MIDDLE
        start = len(text) - len(text.lstrip(self._blanks)) if strips_left else 0
        end = max(start, len(text.rstrip(self._blanks))) if self._step.right else len(text)
        return apply_changes(text, [(a, b, "") for a, b in ((0, start), (end, len(text))) if a < b])

    def keeps_apart(self, left: str, right: str) -> bool:
        return left not in self._blanks
