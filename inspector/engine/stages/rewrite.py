"""Normalisers. Each gives the new text and the edits that lead back to the old one."""

import re
from abc import ABC, abstractmethod
from itertools import accumulate, repeat

from inspector.engine.patterns.automaton import automaton_for
from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.records import Edit, undo_edits, width
from inspector.engine.spec import Prepend, Replace, Strip, Translate
from inspector.engine.stages.replacements import Rewritten, apply_replacements, edits_between
from inspector.engine.stages.stage import Position, Rest
from inspector.engine.tables import character_map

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
        if position is Position.TEXT_START and _deletes_the_start(edits):
            # For `tokenizers`, what is left no longer starts the text.
            position = Position.PIECE_START
        records = b""
        if text:
            records = rest.run(text, position)
        if edits:
            records = undo_edits(records, edits)
        return records


def _deletes_the_start(edits: list[Edit]) -> bool:
    return bool(edits) and edits[0].at == 0 and edits[0].new == 0


class Translator(Rewriter):
    def __init__(self, step: Translate) -> None:
        self.step = step
        self._table = character_map(step.table)

    def rewrite(self, text: str, position: Position) -> Rewritten:
        table = self._table
        translated = text.translate(table)
        if translated == text:
            return text, []
        # Most changes, such as lowercasing, move no offset. Only the characters that do are gone through one by one.
        resized = "".join(sorted(filter(self._moves_offsets, set(text))))
        if not resized:
            return translated, []
        places = re.finditer(f"[{re.escape(resized)}]", text)
        replacements = ((*place.span(), table[ord(place[0])]) for place in places)
        _, edits = apply_replacements(text, replacements)
        return translated, edits

    def _moves_offsets(self, char: str) -> bool:
        _, edits = edits_between(char, self._table[ord(char)])
        return bool(edits)


class Replacer(Rewriter):
    def __init__(self, step: Replace) -> None:
        self.step = step
        self._matcher = matcher_for(step.pattern)

    def rewrite(self, text: str, position: Position) -> Rewritten:
        parts = self._matcher.parts(text)
        if len(parts) == 1:
            return text, []
        # Parts are by turns between matches and matches, so their ends are by turns a match's start and its end.
        edges = list(accumulate(map(len, parts)))
        starts = edges[0::2]
        ends = edges[1::2]
        return apply_replacements(text, zip(starts, ends, repeat(self.step.content)))

    def keeps_apart(self, left: str, right: str) -> bool:
        return automaton_for(self.step.pattern).keeps_apart(left, right)


class Prepender(Rewriter):
    def __init__(self, step: Prepend) -> None:
        self.step = step
        self._edits = []
        if step.text:
            self._edits.append(Edit(at=0, new=width(step.text), old=0))

    def rewrite(self, text: str, position: Position) -> Rewritten:
        step = self.step
        if position is Position.MIDDLE:
            return text, []
        if step.only_at_start and position is not Position.TEXT_START:
            return text, []
        if step.unless_present and text.startswith(step.text):
            return text, []
        return step.text + text, self._edits


class Stripper(Rewriter):
    def __init__(self, step: Strip) -> None:
        self.step = step
        self._blanks = " " if step.only_spaces else WHITESPACE

    def rewrite(self, text: str, position: Position) -> Rewritten:
        start = 0
        if self.step.left and position is not Position.MIDDLE:
            start = len(text) - len(text.lstrip(self._blanks))
        end = len(text)
        if self.step.right:
            end = max(start, len(text.rstrip(self._blanks)))
        deletions = []
        if start > 0:
            deletions.append((0, start, ""))
        if end < len(text):
            deletions.append((end, len(text), ""))
        return apply_replacements(text, deletions)

    def keeps_apart(self, left: str, right: str) -> bool:
        """Alone, the left side would lose a blank at its end. The right side knows that it is in the middle."""
        return left not in self._blanks
