"""Unsigned LEB128 numbers, which protocol buffers and UTOK1 tables use.

Each byte holds seven bits of the number, the lowest first. Its top bit says that another byte follows.

>>> write_varint(300).hex(" ")
'ac 02'
>>> read_varint(bytes.fromhex("ac 02"), 0)
(300, 2)
"""

from inspector.errors import TokviewError

MORE_FOLLOWS = 0x80
_VALUE_MASK = 0x7F
_VALUE_BITS = 7
# Enough for a number of 64 bits.
_MAX_LENGTH = 10


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and the offset after it."""
    # Nearly all are one byte long, and a file holds hundreds of thousands.
    if at < len(data) and data[at] < MORE_FOLLOWS:
        return data[at], at + 1
    value = 0
    for index, byte in enumerate(data[at : at + _MAX_LENGTH]):
        value |= (byte & _VALUE_MASK) << (_VALUE_BITS * index)
        if byte < MORE_FOLLOWS:
            return value, at + index + 1
    raise TokviewError(f"it is cut short or corrupt at byte {at}")


def write_varint(value: int) -> bytes:
    if value < MORE_FOLLOWS:
        return bytes([value])
    first_byte = (value & _VALUE_MASK) | MORE_FOLLOWS
    return bytes([first_byte]) + write_varint(value >> _VALUE_BITS)
