"""Cuts text into pieces at the matches of a pattern. No token crosses a piece's edge."""

from itertools import accumulate, groupby, pairwise
from operator import add, itemgetter

from inspector.engine.alphabet import spell
from inspector.engine.memo import Memo
from inspector.engine.patterns.known import TOTAL_PATTERNS
from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.patterns.shape import Shape, shape_of
from inspector.engine.records import dropped, utf8
from inspector.engine.spec import Split
from inspector.engine.stages.stage import Position, Rest


class Splitter:
    def __init__(self, step: Split) -> None:
        self.step = step
        self.matcher = matcher_for(step.pattern)
        self._keeps_matches = step.behavior == "isolate" or (step.behavior == "remove" and step.invert)
        # Most patterns leave no gaps, and their matches are the pieces. That is tried until it first fails.
        self._leaves_gaps = not self._keeps_matches or step.on_spelling or self.matcher.can_be_empty
        self._is_total = step.pattern in TOTAL_PATTERNS
        self._dropped = Memo(dropped)

    def run(self, text: str, position: Position, rest: Rest) -> bytes:
        if not self._leaves_gaps and position is not Position.TEXT_START:
            matches = self.matcher.matches(text)
            if self._is_total or len("".join(matches)) == len(text):
                return b"".join(map(rest.cached.__getitem__, matches))
            self._leaves_gaps = True
        parts = self._parts(text)
        records = [b""] * len(parts)
        records[0::2] = map(rest.cached.__getitem__, parts[0::2])
        records[1::2] = map((self._dropped if self.step.behavior == "remove" else rest.cached).__getitem__, parts[1::2])
        if position is Position.TEXT_START:
            first = next(index for index, part in enumerate(parts) if part)
            if first % 2 == 0 or self.step.behavior != "remove":
                records[first] = rest.run(parts[first], position)
        return b"".join(records)

    def pieces(self, text: str) -> list[str]:
        """What is handed on, in order."""
        parts = self._parts(text)
        return list(filter(None, parts[0::2] if self.step.behavior == "remove" else parts))

    def _parts(self, text: str) -> list[str]:
        """The pieces, some of them empty. Those at odd places are the delimiters, if delimiters are removed."""
        subject = spell(utf8(text)) if self.step.on_spelling else text
        parts = self.matcher.parts(subject)
        if self.step.behavior == "join-runs":
            runs = groupby(((at % 2, part) for at, part in enumerate(parts) if part or at % 2), itemgetter(0))
            parts = ["".join(part for _, part in run) for _, run in runs]
        if self.step.invert:
            parts = ["", *parts, ""]
        if self.step.behavior == "join-previous":
            parts = [*map(add, parts[0::2], parts[1::2]), parts[-1]]
        elif self.step.behavior == "join-next":
            parts = [parts[0], *map(add, parts[1::2], parts[2::2])]
        if self.step.on_spelling:
            data, offsets = utf8(text), accumulate(map(len, parts), initial=0)
            return [data[start:end].decode("utf-8", "surrogateescape") for start, end in pairwise(offsets)]
        return parts

    @property
    def shape(self) -> Shape:
        return shape_of(self.step.pattern)

    def keeps_apart(self, left: str, right: str) -> bool:
        """Whether the text on each side of these two neighbours can be split on its own."""
        return not self.step.on_spelling and self.shape.keeps_apart(left, right)

    def always_cuts(self, left: str, right: str) -> bool:
        """Whether a piece is sure to end between two neighbours that this split keeps apart."""
        ends_match, starts_match = self.shape.always_matches[left], self.shape.always_matches[right]
        if self.step.behavior in ("isolate", "remove"):
            return ends_match or starts_match
        if self.step.behavior == "join-runs":
            positions = self.shape.positions
            return (ends_match and not positions[right]) or (starts_match and not positions[left])
        return starts_match if (self.step.behavior == "join-next") != self.step.invert else ends_match
