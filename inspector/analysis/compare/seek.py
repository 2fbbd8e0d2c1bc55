"""The next disagreement or flag in a text."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.live import LiveComparison
from inspector.progress import Progress
from inspector.text.buffer import Buffer, Span

# As much as can be searched between two keys.
_NEARBY_BYTES = 16_000
_BYTES_BETWEEN_REPORTS = 100_000


class Seek(NamedTuple):
    cursor: int
    backwards: bool
    # The one at the cursor was found last time, so it does not count.
    skips_cursor: bool
    # Rather than disagreements.
    wants_flags: bool = False


class TooFar(Exception):
    """The answer is not nearby, so finding it is a job: `seek_anywhere`."""


def seek_nearby(live: LiveComparison, seek: Seek) -> Span | None:
    searched = 0
    for origin, offset in _places(live, seek):
        if searched > _NEARBY_BYTES or live.is_slow_at(offset):
            raise TooFar
        base, block = live.block_at(offset)
        if found := _first_beyond(live, seek, origin, base, block):
            return found
        searched += len(block.data)
    return None


def seek_anywhere(text: str, lineup: Lineup, seek: Seek, progress: Progress) -> Span | None:
    live = LiveComparison(Buffer(text), lineup)
    searched = 0
    next_report = 0
    for origin, offset in _places(live, seek):
        base, block = live.block_at(offset)
        if found := _first_beyond(live, seek, origin, base, block):
            return found
        searched += len(block.data)
        if searched >= next_report:
            progress("searching", min(searched, len(live.buffer)), len(live.buffer))
            next_report += _BYTES_BETWEEN_REPORTS
    return None


def _places(live: LiveComparison, seek: Seek) -> Iterator[tuple[int, int]]:
    """Where the search began, and an offset in each block: from the cursor to one end, then round from the other."""
    size = len(live.buffer)
    beyond_other_end = size + 1 if seek.backwards else -1
    for origin in (seek.cursor, beyond_other_end):
        offset = min(max(origin, 0), size)
        while True:
            yield origin, offset
            start, block = live.block_at(offset)
            end = start + len(block.data)
            has_come_round = origin != seek.cursor and start <= seek.cursor < end
            offset = start - 1 if seek.backwards else end
            if has_come_round or not 0 <= offset < size:
                break


def _first_beyond(live: LiveComparison, seek: Seek, origin: int, base: int, block: Comparison) -> Span | None:
    spans = live.lineup.flagged_spans(block) if seek.wants_flags else block.disagreements
    for start, end in reversed(spans) if seek.backwards else spans:
        # The cursor can only stand at the start of a character.
        place = live.buffer.character_start(base + start)
        is_beyond = place < origin if seek.backwards else place > origin
        if is_beyond or (place == origin and not seek.skips_cursor):
            return base + start, base + end
    return None
