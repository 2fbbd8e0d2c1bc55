"""Line numbers in a buffer. A line ends at a line feed."""

from inspector.text.buffer import Buffer, Change, Span


class LineCounter:
    """It counts on from the place that it was last asked about, so a key costs the same in any size of text."""

    def __init__(self, buffer: Buffer) -> None:
        self._buffer = buffer
        self._offset = 0
        self._line = 1

    def follow(self, change: Change) -> None:
        if change.start == 0 and len(change.inserted) == len(self._buffer):
            # All is new, so there is nothing to be gained by counting what was there.
            self._offset = 0
            self._line = 1
        elif self._offset >= change.start + len(change.removed):
            self._offset += len(change.inserted) - len(change.removed)
            self._line += change.inserted.count(b"\n") - change.removed.count(b"\n")
        elif self._offset > change.start:
            self._line -= change.removed.count(b"\n", 0, self._offset - change.start)
            self._offset = change.start

    def line_at(self, offset: int) -> int:
        """Lines count from 1."""
        if offset >= self._offset:
            self._line += self._buffer.data.count_line_feeds(self._offset, offset)
        else:
            self._line -= self._buffer.data.count_line_feeds(offset, self._offset)
        self._offset = offset
        return self._line


def line_from(buffer: Buffer, start: int) -> Span:
    """With its line feed. The last line ends one past the text, as if it had one."""
    line_feed = buffer.data.find_line_feed(start, len(buffer))
    if line_feed < 0:
        line_feed = len(buffer)
    return start, line_feed + 1
