"""The gap never shows."""

from hypothesis import given
from hypothesis import strategies as st

from inspector.text.gap import GapBytes

PIECES = st.sampled_from([b"", b"a", b"\n", b"b\nc", b"long\n" * 500])


@given(st.data())
def test_it_reads_like_plain_bytes_after_any_edits(data):
    plain = bytearray(data.draw(PIECES))
    text = GapBytes(bytes(plain))
    cursor = 0
    for _ in range(data.draw(st.integers(1, 12))):
        places = st.integers(0, len(plain)) | st.just(cursor)
        start, end = sorted([data.draw(places), data.draw(places)])
        inserted = data.draw(PIECES)
        plain[start:end] = inserted
        text.replace(start, end, inserted)
        cursor = start + len(inserted)

        places = st.integers(0, len(plain) + 2) | st.just(cursor)
        start, end = sorted([data.draw(places), data.draw(places)])
        assert len(text) == len(plain)
        assert text.slice(start, end) == plain[start:end]
        assert text.find_line_feed(start, end) == plain.find(b"\n", start, end)
        assert text.rfind_line_feed(start, end) == plain.rfind(b"\n", start, end)
        assert text.count_line_feeds(start, end) == plain.count(b"\n", start, end)
        assert start >= len(plain) or text[start] == plain[start]
    assert text.whole() == plain
