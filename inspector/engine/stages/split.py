"""Cuts text into pieces at the matches of a pattern. No token crosses a piece's edge."""

from itertools import accumulate, pairwise
from operator import add

from inspector.engine.alphabet import spell
from inspector.engine.memo import Memo
from inspector.engine.patterns.automaton import Automaton, automaton_for
from inspector.engine.patterns.known import TOTAL_PATTERNS
from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.patterns.tree import is_one_class
from inspector.engine.records import dropped, utf8
from inspector.engine.spec import Split
from inspector.engine.stages.stage import Position, Rest


class Splitter:
    """The matches are the delimiters or, if the step inverts, the text between them is. With `-` as the pattern:

    isolate        a--b  →  a, -, -, b
    remove         a--b  →  a, b
    join-previous  a--b  →  a-, -, b
    join-next      a--b  →  a, -, -b
    join-runs      a--b  →  a, --, b
    """

    def __init__(self, step: Split) -> None:
        self.step = step
        self.matcher = matcher_for(step.pattern)
        self._removes = step.behavior == "remove"
        # Most patterns leave no gaps, and their matches are the pieces. That is tried until it first fails.
        keeps_matches = step.behavior == "isolate" or (self._removes and step.invert)
        self._tries_matches = keeps_matches and not step.on_spelling and not self.matcher.can_be_empty
        self._is_total = step.pattern in TOTAL_PATTERNS
        self._dropped = Memo(dropped)

    def run(self, text: str, position: Position, rest: Rest) -> bytes:
        # Mapping the cache's own method over the pieces runs no Python at all for a piece that was seen before.
        encode = rest.cached.__getitem__
        if self._tries_matches and position is not Position.TEXT_START:
            matches = self.matcher.matches(text)
            if self._is_total or len("".join(matches)) == len(text):
                return b"".join(map(encode, matches))
            self._tries_matches = False

        parts = self._parts(text)
        encode_delimiter = self._dropped.__getitem__ if self._removes else encode
        records = [b""] * len(parts)
        records[0::2] = map(encode, parts[0::2])
        records[1::2] = map(encode_delimiter, parts[1::2])
        if position is Position.TEXT_START:
            # The cache takes every piece for a later one, so the first is done again.
            first = next(index for index, part in enumerate(parts) if part)
            is_removed = self._removes and first % 2 == 1
            if not is_removed:
                records[first] = rest.run(parts[first], position)
        return b"".join(records)

    def pieces(self, text: str) -> list[str]:
        """What is handed on, in order."""
        parts = self._parts(text)
        if self._removes:
            parts = parts[0::2]
        return list(filter(None, parts))

    def _parts(self, text: str) -> list[str]:
        """The text in parts, some of them empty. Splitting "a,b," at commas gives "a", ",", "b", "," and "".

        So unless the behaviour joins them to their neighbours, the delimiters are the parts at odd places.
        """
        if not self.step.on_spelling:
            return self._with_delimiters_joined(self.matcher.parts(text))
        # The spelling has one letter for each byte, so its parts measure the bytes.
        data = utf8(text)
        spelled_parts = self._with_delimiters_joined(self.matcher.parts(spell(data)))
        edges = accumulate(map(len, spelled_parts), initial=0)
        return [data[start:end].decode("utf-8", "surrogateescape") for start, end in pairwise(edges)]

    def _with_delimiters_joined(self, parts: list[str]) -> list[str]:
        """To whichever neighbour the behaviour says, if any. `parts` has the matches at odd places."""
        if self.step.behavior == "join-runs":
            return _with_runs_joined(parts)
        if self.step.invert:
            parts = ["", *parts, ""]
        # Now the delimiters are at the odd places, and there is text, perhaps empty, on both sides of each.
        if self.step.behavior == "join-previous":
            joined = map(add, parts[0::2], parts[1::2])
            return [*joined, parts[-1]]
        if self.step.behavior == "join-next":
            joined = map(add, parts[1::2], parts[2::2])
            return [parts[0], *joined]
        return parts

    @property
    def automaton(self) -> Automaton:
        return automaton_for(self.step.pattern)

    def keeps_apart(self, left: str, right: str) -> bool:
        """Whether the text on each side of these two neighbours can be split on its own."""
        return not self.step.on_spelling and self.automaton.keeps_apart(left, right)

    def removes_both(self, left: str, right: str) -> bool:
        """Whether these neighbours are in a run that is dropped, as it would be bit by bit."""
        if not self._removes or self.step.invert or self.step.on_spelling or not is_one_class(self.matcher.tree):
            return False
        return self.automaton.always_matches[left] and self.automaton.always_matches[right]

    def always_cuts(self, left: str, right: str) -> bool:
        """Whether a piece is sure to end between two neighbours that this split keeps apart.

        No match holds both. So if `left` is always in a match, one ends here, and if `right` is, one starts here.
        Which of those ends a piece depends on the behaviour.
        """
        automaton = self.automaton
        match_ends = automaton.always_matches[left]
        match_starts = automaton.always_matches[right]
        match self.step.behavior:
            case "isolate" | "remove":
                return match_ends or match_starts
            case "join-runs":
                # Two matches that touch are joined, so the other neighbour has to be in none.
                left_may_match = bool(automaton.states_reading[left])
                right_may_match = bool(automaton.states_reading[right])
                return (match_ends and not right_may_match) or (match_starts and not left_may_match)
            case "join-previous":
                # A piece ends where a delimiter does. Inverted, that is where a match starts.
                return match_starts if self.step.invert else match_ends
            case "join-next":
                return match_ends if self.step.invert else match_starts


def _with_runs_joined(parts: list[str]) -> list[str]:
    """Matches with no text between them become one piece."""
    pieces: list[str] = []
    run: list[str] = []
    for between, matched in zip(parts[0::2], parts[1::2]):
        if between:
            pieces += "".join(run), between
            run = []
        run.append(matched)
    return [*pieces, "".join(run), parts[-1]]
