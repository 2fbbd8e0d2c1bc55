"""A long text's disagreements and their kinds, read from its marks a window at a time.

Each offset has a level, for the kind that it speaks for, and a stretch has the highest level of its offsets. So of a
stretch that runs on past a window, only its start and its level so far need be kept.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inspector.analysis.compare.comparison import Kind
from inspector.analysis.compare.disputes import DisputeBatch
from inspector.analysis.compare.encoded import EncodedText
from inspector.analysis.compare.long import marks
from inspector.analysis.compare.long.pages import Numbers
from inspector.engine.batch.characters import codes_of, starts_character
from inspector.text.buffer import MAX_CHARACTER_BYTES, is_inside_character

# By level. It is the order of `Comparison.kind`, from its last choice to its first.
KINDS = (Kind.WHITESPACE, Kind.WORD, Kind.DIGITS, Kind.BYTES, Kind.NORMALISATION, Kind.SPECIAL)
_BYTES_IN_A_WINDOW = 1 << 17


class DisputeColumns(NamedTuple):
    starts: Numbers
    ends: Numbers
    levels: NDArray[np.uint8]


class _Window(NamedTuple):
    start: int
    end: int
    # Where the stretches that end in this window do so. After them comes one more, which runs on.
    stretch_ends: Numbers

    def highest(self, values: NDArray[np.uint8], earlier: int) -> NDArray[np.uint8]:
        """Of each stretch, given a value for each offset, and the highest of the first before this window."""
        firsts = np.append(0, self.stretch_ends - self.start)
        highest: NDArray[np.uint8] = np.maximum.reduceat(np.append(values, np.uint8(0)), firsts)
        highest[0] = max(highest[0], earlier)
        return highest


class LongDisputes:
    def __init__(self, text: EncodedText) -> None:
        self._text = text
        self._marks = marks.boundary_marks(text.data, text.families)

    def count(self) -> int:
        return sum(int(np.count_nonzero(disputed)) for _, disputed in self._windows())

    def stretches(self) -> Iterator[tuple[int, bool]]:
        for window, disputed in self._windows():
            yield from zip(window.stretch_ends.tolist(), disputed.tolist())

    def batches(self) -> Iterator[DisputeBatch]:
        for starts, ends, levels in self.columns():
            yield DisputeBatch(starts.tolist(), ends.tolist(), list(map(KINDS.__getitem__, levels.tolist())))

    def columns(self) -> Iterator[DisputeColumns]:
        if len(self._text.families) == 1:
            return
        open_start = 0
        open_level = 0
        for window, disputed in self._windows():
            levels = window.highest(self._levels(window.start, window.end), open_level)
            starts = np.append(open_start, window.stretch_ends)
            if disputed.any():
                yield DisputeColumns(starts[:-1][disputed], window.stretch_ends[disputed], levels[:-1][disputed])
            open_start = starts[-1]
            open_level = levels[-1]

    def _windows(self) -> Iterator[tuple[_Window, NDArray[np.bool_]]]:
        """Each with which of the stretches that end in it are disagreements."""
        size = len(self._text.data)
        open_dispute = 0
        for start in range(0, size, _BYTES_IN_A_WINDOW):
            end = min(start + _BYTES_IN_A_WINDOW, size)
            stretch_ends = start + 1 + np.flatnonzero(marks.shared_in(self._marks[start + 1 : end + 1]))
            window = _Window(start, end, stretch_ends)
            disputes = window.highest(marks.disputed_in(self._marks[start:end]).view(np.uint8), open_dispute)
            yield window, disputes[:-1] > 0
            open_dispute = disputes[-1]

    def _levels(self, start: int, end: int) -> NDArray[np.uint8]:
        data = self._text.data
        for family in self._text.families:
            marks.mark_tokens(self._marks, data, family, start, end)
        own_marks = self._marks[start:end]
        levels = np.zeros(end - start, np.uint8)
        disputed = np.flatnonzero(marks.disputed_in(own_marks))
        if len(disputed):
            levels[disputed] = _levels_of_boundaries(data, start + disputed)
        levels[np.flatnonzero(own_marks & marks.REWRITTEN)] = KINDS.index(Kind.NORMALISATION)
        levels[np.flatnonzero(own_marks & marks.SPECIAL)] = KINDS.index(Kind.SPECIAL)
        return levels


def _levels_of_boundaries(data: bytes, offsets: Numbers) -> NDArray[np.uint8]:
    """By the characters on each side."""
    start = max(int(offsets[0]) - MAX_CHARACTER_BYTES, 0)
    end = int(offsets[-1]) + 1
    while is_inside_character(data, start):
        start -= 1
    while is_inside_character(data, end):
        end += 1
    stretch = data[start:end]
    characters = codes_of(stretch.decode()).view("<U1")
    is_start = starts_character(np.frombuffer(stretch, np.uint8))
    places = is_start.cumsum()[offsets - start] - 1
    left = characters[places - 1]
    right = characters[places]
    levels = np.full(len(offsets), KINDS.index(Kind.WORD), np.uint8)
    levels[np.char.isspace(left) | np.char.isspace(right)] = KINDS.index(Kind.WHITESPACE)
    levels[np.char.isnumeric(left) & np.char.isnumeric(right)] = KINDS.index(Kind.DIGITS)
    levels[~is_start[offsets - start]] = KINDS.index(Kind.BYTES)
    return levels
