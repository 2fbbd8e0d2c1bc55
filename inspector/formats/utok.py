"""The UTOK1 table: a zstd frame of `UTOK1\\n`, a u32 count, then each entry as a LEB128 length and its bytes."""

from contextlib import suppress

import zstandard

from inspector.engine.spec import MAX_SLOTS, Bpe, Source, Spec
from inspector.errors import TokviewError
from inspector.formats.common import MAX_FILE_BYTES, MAX_FILE_MB, Reading
from inspector.formats.varints import MORE_FOLLOWS, read_varint, write_varint

FORMAT = "UTOK1"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAGIC = b"UTOK1\n"
_COUNT_SIZE = 4
_HEADER_SIZE = len(MAGIC) + _COUNT_SIZE
# No block of zstd grows more than 128 KB from 4 bytes, so a slice this long cannot outgrow the limit by much.
_SLICE = 4096


def _decompressor(dictionary: bytes) -> zstandard.ZstdDecompressor:
    known = None
    if dictionary:
        known = zstandard.ZstdCompressionDict(dictionary, zstandard.DICT_TYPE_RAWCONTENT)
    return zstandard.ZstdDecompressor(known)


def inflate_last(data: memoryview, dictionary: bytes) -> bytes:
    """The content of a frame whose end does not matter. One that states a modest size takes half the time."""
    # Whatever is wrong with it, `inflate` says.
    with suppress(zstandard.ZstdError):
        if 0 < zstandard.frame_content_size(data) <= MAX_FILE_BYTES:
            return _decompressor(dictionary).decompress(data)
    content, _ = inflate(data, dictionary)
    return content


def inflate(data: bytes | memoryview, dictionary: bytes = b"") -> tuple[bytes, memoryview]:
    """The content of the first zstd frame, and whatever follows the frame."""
    inflater = _decompressor(dictionary).decompressobj()
    parts = []
    size = 0
    for start in range(0, len(data), _SLICE):
        chunk = data[start : start + _SLICE]
        try:
            part = inflater.decompress(chunk)
        except zstandard.ZstdError as error:
            raise TokviewError(f"its zstd data is corrupt ({error})") from None
        parts.append(part)
        size += len(part)
        if size > MAX_FILE_BYTES:
            raise TokviewError(f"it decompresses to over {MAX_FILE_MB} MB, too big for a tokenizer")
        if inflater.eof:
            frame_end = start + len(chunk) - len(inflater.unused_data)
            return b"".join(parts), memoryview(data)[frame_end:]
    raise TokviewError("its zstd data is cut short")


def write_table(entries: list[bytes]) -> bytes:
    header = MAGIC + len(entries).to_bytes(_COUNT_SIZE, "little")
    rows = [write_varint(len(entry)) + entry for entry in entries]
    return header + b"".join(rows)


def read_table(table: bytes) -> Reading:
    if not table.startswith(MAGIC):
        raise TokviewError("it is zstd data, but not a UTOK1 table")
    model = Bpe(entries=_entries(table), byte_level=True, lookup="always")
    spec = Spec(model=model, source=Source(FORMAT))
    return Reading(spec, lacks="a bare UTOK1 table holds no split pattern")


def _entries(table: bytes) -> list[str]:
    size = len(table)
    count = int.from_bytes(table[len(MAGIC) : _HEADER_SIZE], "little")
    # Each entry takes a byte at least, for its length.
    if count > min(MAX_SLOTS, size - _HEADER_SIZE):
        raise TokviewError(f"it claims {count:,} entries in {size:,} bytes")
    text = table.decode("latin-1")
    entries = []
    at = _HEADER_SIZE
    for _ in range(count):
        # A call for every one-byte length would slow this loop down.
        if at < size and table[at] < MORE_FOLLOWS:
            length = table[at]
            at += 1
        else:
            length, at = read_varint(table, at)
        entries.append(text[at : at + length])
        at += length
    if at != size:
        raise TokviewError(f"its {count:,} entries take {at:,} bytes, but the table has {size:,}")
    return entries
