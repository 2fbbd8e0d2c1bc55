"""The next disagreement or flag in a text."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.analysis.compare.blocks import Landmarks
from inspector.analysis.compare.live import LiveComparison
from inspector.analysis.compare.page import first_own_disagreement
from inspector.text.buffer import Span

# As much as can be encoded between two keys.
_NEARBY_BYTES = 16_000


class Seek(NamedTuple):
    cursor: int
    backwards: bool
    # The one at the cursor was found last time, so it does not count.
    skips_cursor: bool
    # Rather than disagreements.
    wants_flags: bool = False

    def among(self, landmarks: Landmarks) -> bool:
        return bool(landmarks.flags if self.wants_flags else landmarks.disagreements)


class NotCounted(Exception):
    """The answer waits for the text at this offset to be counted."""

    def __init__(self, offset: int) -> None:
        super().__init__(offset)
        self.offset = offset


def seek_next(live: LiveComparison, seek: Seek, encodable_bytes: int = _NEARBY_BYTES) -> Span | None:
    """Counted text is searched by its landmarks, however far. Of the rest, only so much is encoded for this."""
    for origin, offset in _places(live, seek):
        is_counted = live.stretch_at(offset).landmarks is not None
        if not is_counted and (encodable_bytes <= 0 or live.is_slow_at(offset)):
            raise NotCounted(offset)
        if found := _first_beyond(live, seek, origin, offset):
            return found
        if not is_counted:
            start, end = live.span_at(offset)
            encodable_bytes -= end - start
    return None


def _places(live: LiveComparison, seek: Seek) -> Iterator[tuple[int, int]]:
    """Where the search began, and an offset in each block that may have a find.

    It goes from the cursor to one end, and then round from the other.
    """
    size = len(live.buffer)
    beyond_other_end = size + 1 if seek.backwards else -1
    for origin in (seek.cursor, beyond_other_end):
        offset = min(max(origin, 0), size)
        while (place := live.skip_counted(offset, seek.among, backwards=seek.backwards)) is not None:
            yield origin, place
            start, end = live.span_at(place)
            has_come_round = origin != seek.cursor and start <= seek.cursor < end
            offset = start - 1 if seek.backwards else end
            if has_come_round or not 0 <= offset < size:
                break


def _first_beyond(live: LiveComparison, seek: Seek, origin: int, offset: int) -> Span | None:
    base, block = live.block_at(offset)
    if seek.wants_flags:
        spans = live.lineup.flagged_spans(block.text, block.records)
    else:
        spans = block.disagreements[first_own_disagreement(block) :]
    for start, end in reversed(spans) if seek.backwards else spans:
        # The cursor can only stand at the start of a character.
        place = live.buffer.character_start(base + start)
        is_beyond = place < origin if seek.backwards else place > origin
        if is_beyond or (place == origin and not seek.skips_cursor):
            return base + start, base + end
    return None
