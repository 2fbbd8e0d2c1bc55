"""UTF-8 with room left where it was last edited, so that a key need not move all the bytes after it."""

# No UTF-8 holds this byte, so a search for a line feed can pass through the gap.
_FILLER = b"\xff"
_LINE_FEED = b"\n"
_NEW_GAP_BYTES = 1024
_WIDEST_GAP_BYTES = 2 * _NEW_GAP_BYTES


class GapBytes:
    """Offsets count the text alone. The bytes from `_gap_start` on are stored `_gap_size` further along.

    >>> text = GapBytes(b"one three")
    >>> text.replace(3, 4, b"\\ntwo\\n")
    >>> text.slice(4, 13), text.count_line_feeds(0, 13), text.find_line_feed(4, 13)
    (b'two\\nthree', 2, 7)
    """

    def __init__(self, data: bytes) -> None:
        self._stored = bytearray(data)
        self._gap_start = 0
        self._gap_size = 0

    def __len__(self) -> int:
        return len(self._stored) - self._gap_size

    def __getitem__(self, offset: int) -> int:
        return self._stored[self._place_of(offset)]

    def _place_of(self, offset: int) -> int:
        if offset < self._gap_start:
            return offset
        return offset + self._gap_size

    def _offset_of(self, place: int) -> int:
        if place < self._gap_start:
            return place
        return place - self._gap_size

    def slice(self, start: int, end: int) -> bytes:
        """Through a view, so that it is copied once only."""
        with memoryview(self._stored) as view:
            if start < self._gap_start <= end:
                after_gap = self._gap_start + self._gap_size
                return b"".join([view[start : self._gap_start], view[after_gap : self._place_of(end)]])
            return view[self._place_of(start) : self._place_of(end)].tobytes()

    def find_line_feed(self, start: int, end: int) -> int:
        """Like `bytes.find`, it gives -1 if there is none."""
        return self._offset_of(self._stored.find(_LINE_FEED, self._place_of(start), self._place_of(end)))

    def rfind_line_feed(self, start: int, end: int) -> int:
        return self._offset_of(self._stored.rfind(_LINE_FEED, self._place_of(start), self._place_of(end)))

    def count_line_feeds(self, start: int, end: int) -> int:
        return self._stored.count(_LINE_FEED, self._place_of(start), self._place_of(end))

    def whole(self) -> bytearray:
        """Not a copy. It closes the gap, which in a long text takes milliseconds, so it is not for every key."""
        del self._stored[self._gap_start : self._gap_start + self._gap_size]
        self._gap_size = 0
        return self._stored

    def replace(self, start: int, end: int, inserted: bytes) -> None:
        if not start <= self._gap_start <= end:
            self.whole()
        end_place = end + self._gap_size
        # If what is left of the old stretch and gap will do for a gap, no other byte moves.
        gap_size = end_place - start - len(inserted)
        if not 0 <= gap_size <= _WIDEST_GAP_BYTES:
            gap_size = _NEW_GAP_BYTES
        self._stored[start:end_place] = bytearray().join([inserted, _FILLER * gap_size])
        self._gap_start = start + len(inserted)
        self._gap_size = gap_size
