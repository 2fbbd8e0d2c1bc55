"""Makes any text or bytes safe to show: nothing in them can act on a terminal, reorder a line or hide."""

from functools import lru_cache

import regex

# A stretch of a label, and whether it is a stand-in rather than the text itself.
Part = tuple[str, bool]

_BLANKS = {" ": "·", "\n": "↵", "\t": "→"}
_PICTURES = {chr(code): chr(0x2400 + code) for code in range(32)} | {"\x7f": "␡"}
_UNSEEN = r"[\p{C}\p{Z}\ufffd\u115f\u1160\u3164\uffa0\u2800]"
_JOINERS = r"[\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]"
# A joiner between two visible characters is doing its job, and a selector after one likewise.
_NEEDS_STAND_IN = regex.compile(
    rf"(?V1)(?:\A|(?<={_UNSEEN}))[{_JOINERS}\p{{Emoji_Modifier}}]|{_JOINERS}\Z|[{_UNSEEN}--{_JOINERS}]"
)
_NOT_PLAIN_ASCII = regex.compile(r"[^!-~]")
_DANGEROUS = regex.compile(r"(?V1)[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufffe\uffff--[\n]]")
_ATTACHES = regex.compile(r"[\p{M}\u1160-\u11ff]")


def _stand_in(char: str) -> str:
    if "\udc80" <= char <= "\udcff":
        return f"‹{ord(char) - 0xDC00:02x}›"
    return _PICTURES.get(char) or f"‹U+{ord(char):04X}›"


@lru_cache(maxsize=32768)
def label_parts(data: bytes, escaped: bool = False) -> tuple[Part, ...]:
    """A token's bytes, with blanks visible and part of a character in hex. `escaped` leaves nothing but ASCII as is."""
    text, parts, done = data.decode(errors="surrogateescape"), list[Part](), 0

    def add_plain(plain: str) -> None:
        if plain:
            parts.append(("◌" + plain if _ATTACHES.match(plain) else plain, False))

    for found in (_NOT_PLAIN_ASCII if escaped else _NEEDS_STAND_IN).finditer(text):
        add_plain(text[done : found.start()])
        stand_in, done = _BLANKS.get(found[0]) or _stand_in(found[0]), found.end()
        if parts and parts[-1][1]:
            before = parts.pop()[0]
            is_more_hex = len(stand_in) == 4 and before.endswith("›") and "U+" not in before[before.rfind("‹") :]
            stand_in = f"{before[:-1]} {stand_in[1:]}" if is_more_hex else before + stand_in
        parts.append((stand_in, True))
    add_plain(text[done:])
    return tuple(parts)


def label(data: bytes | str, escaped: bool = False) -> str:
    """
    >>> label(b" caf\\xc3")
    '·caf‹c3›'
    """
    data = data.encode(errors="surrogateescape") if isinstance(data, str) else data
    return "".join(text for text, _ in label_parts(data, escaped))


def safe(text: str) -> str:
    """Prose, names and messages: spaces and line breaks stay, and whatever could act on a terminal does not."""
    return _DANGEROUS.sub(lambda found: "→" if found[0] == "\t" else _stand_in(found[0]), text)


def one_line(text: str) -> str:
    return safe(text).replace("\n", "↵")


def code_points(data: bytes) -> str:
    """
    >>> code_points("é".encode() + b"\\xe6")
    'U+00E9 ‹e6›'
    """
    chars = data.decode(errors="surrogateescape")
    return " ".join(_stand_in(c) if "\udc80" <= c <= "\udcff" else f"U+{ord(c):04X}" for c in chars)
