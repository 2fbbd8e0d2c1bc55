"""The UTOK1 table: a zstd frame of `UTOK1\\n`, a u32 count, then each entry as a LEB128 length and its bytes."""

import zstandard

from inspector.engine.spec import MAX_SLOTS, Bpe, Source, Spec
from inspector.errors import TokviewError
from inspector.formats.common import MAX_FILE_BYTES, Reading

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAGIC = b"UTOK1\n"
# No block of zstd grows more than 128 KB from 4 bytes, so a slice this long cannot outgrow the limit by much.
_SLICE = 4096


def inflate(data: bytes, dictionary: bytes = b"") -> tuple[bytes, bytes]:
    """The content of the first zstd frame, and whatever follows the frame."""
    known = zstandard.ZstdCompressionDict(dictionary, zstandard.DICT_TYPE_RAWCONTENT) if dictionary else None
    inflater = zstandard.ZstdDecompressor(known).decompressobj()
    parts, size = [], 0
    for start in range(0, len(data), _SLICE):
        try:
            parts.append(inflater.decompress(data[start : start + _SLICE]))
        except zstandard.ZstdError as error:
            raise TokviewError(f"its zstd data is corrupt ({error})") from None
        size += len(parts[-1])
        if size > MAX_FILE_BYTES:
            raise TokviewError(f"it decompresses to over {MAX_FILE_BYTES // 10**6} MB, too big for a tokenizer")
        if inflater.eof:
            return b"".join(parts), inflater.unused_data + data[start + _SLICE :]
    raise TokviewError("its zstd data is cut short")


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """An unsigned LEB128 number, and the offset after it."""
    value = 0
    for count, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, at + count + 1
    raise TokviewError(f"it is cut short or corrupt at byte {at}")


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def write_table(entries: list[bytes]) -> bytes:
    return b"".join([MAGIC, len(entries).to_bytes(4, "little"), *(_varint(len(e)) + e for e in entries)])


def read_table(table: bytes) -> Reading:
    if not table.startswith(MAGIC):
        raise TokviewError("it is zstd data, but not a UTOK1 table")
    at = len(MAGIC) + 4
    count = int.from_bytes(table[len(MAGIC) : at], "little")
    if count > min(MAX_SLOTS, len(table) - at):
        raise TokviewError(f"it claims {count:,} entries in {len(table):,} bytes")
    text, entries = table.decode("latin-1"), []
    for _ in range(count):
        length, at = (table[at], at + 1) if at < len(table) and table[at] < 0x80 else read_varint(table, at)
        entries.append(text[at : at + length])
        at += length
    if at != len(table):
        raise TokviewError(f"its {count:,} entries take {at:,} bytes, but the table has {len(table):,}")
    model = Bpe(entries=entries, byte_level=True, lookup="always")
    return Reading(Spec(model=model, source=Source("UTOK1")), lacks="a bare UTOK1 table holds no split pattern")
