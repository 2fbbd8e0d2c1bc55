"""GPT-2's spelling of bytes as printable characters, in which a space is `Ġ`."""

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_UNPRINTABLE = sorted(set(range(256)) - set(_PRINTABLE))

LETTER_OF_BYTE = {byte: chr(byte) for byte in _PRINTABLE} | {byte: chr(256 + n) for n, byte in enumerate(_UNPRINTABLE)}
BYTE_OF_LETTER = {letter: byte for byte, letter in LETTER_OF_BYTE.items()}


def spell(data: bytes) -> str:
    """
    >>> spell(b" world")
    'Ġworld'
    """
    return data.decode("latin-1").translate(LETTER_OF_BYTE)


def unspell(spelling: str) -> bytes | None:
    """The bytes that a spelling stands for, or None if it has a letter from outside the alphabet.

    >>> unspell("æĺ¯").decode()
    '是'
    """
    try:
        return bytes(map(BYTE_OF_LETTER.__getitem__, spelling))
    except KeyError:
        return None
