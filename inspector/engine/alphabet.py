"""GPT-2's spelling of bytes as printable characters, in which a space is `Ġ`."""

BYTE_COUNT = 256
# These bytes are spelled as the characters that they are in Latin-1. The one left out, 0xAD, is the soft hyphen.
_PRINTABLE = [
    *range(ord("!"), ord("~") + 1),
    *range(ord("¡"), ord("¬") + 1),
    *range(ord("®"), ord("ÿ") + 1),
]
# The others take the letters after Latin-1, in order: byte 0 is Ā, and the space, byte 32, is Ġ.
_UNPRINTABLE = sorted(set(range(BYTE_COUNT)) - set(_PRINTABLE))

LETTER_OF_BYTE = {byte: chr(byte) for byte in _PRINTABLE}
LETTER_OF_BYTE |= {byte: chr(code) for code, byte in enumerate(_UNPRINTABLE, BYTE_COUNT)}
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
