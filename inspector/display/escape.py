"""Makes any text or bytes safe to show: nothing in them can act on a terminal, reorder a line or hide."""

from functools import lru_cache
from typing import NamedTuple

import regex


class Part(NamedTuple):
    """A stretch of a label. Stand-ins and marks are faint, which tells them from the text itself."""

    text: str
    faint: bool


_BLANKS = {" ": "·", "\n": "↵", "\t": "→"}
# Unicode has a picture of each control, such as ␍ for CR, in the order of the controls.
_FIRST_PICTURE = ord("␀")
_PICTURES = {chr(code): chr(_FIRST_PICTURE + code) for code in range(ord(" "))}
_PICTURES["\x7f"] = "␡"

# Controls, separators, the replacement character, and letters that are drawn as nothing.
_UNSEEN = r"[\p{C}\p{Z}\ufffd\u115f\u1160\u3164\uffa0\u2800]"
# The two joiners, and the variation selectors.
_JOINERS = r"[\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]"
# A joiner between two visible characters is doing its job, and is left alone.
_NEEDS_STAND_IN = regex.compile(
    rf"""
      (?:\A|(?<={_UNSEEN})) [{_JOINERS}\p{{Emoji_Modifier}}]  # has nothing visible before it
    | {_JOINERS}\Z                                            # has nothing after it
    | [{_UNSEEN}--{_JOINERS}]
    """,
    regex.V1 | regex.VERBOSE,
)
_NOT_PLAIN_ASCII = regex.compile(r"[^!-~]")
_DANGEROUS = regex.compile(r"(?V1)[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufffe\uffff--[\n]]")
# Marks, and the vowels and finals of Hangul, which would join whatever is drawn before them.
_ATTACHES = regex.compile(r"[\p{M}\u1160-\u11ff]")


def _is_stray_byte(char: str) -> bool:
    """Decoding with "surrogateescape" turns each byte that is not part of a whole character into one of these."""
    return "\udc80" <= char <= "\udcff"


def _stand_in(char: str) -> str:
    if _is_stray_byte(char):
        byte = char.encode(errors="surrogateescape")
        return f"‹{byte.hex()}›"
    return _PICTURES.get(char) or f"‹U+{ord(char):04X}›"


@lru_cache(maxsize=32768)
def label_parts(data: bytes, escaped: bool = False) -> tuple[Part, ...]:
    """A token's bytes, with blanks visible and part of a character in hex. `escaped` leaves nothing but ASCII as is."""
    text = data.decode(errors="surrogateescape")
    needs_stand_in = _NOT_PLAIN_ASCII if escaped else _NEEDS_STAND_IN
    parts: list[Part] = []
    done = 0
    for found in needs_stand_in.finditer(text):
        if found.start() > done:
            parts.append(_as_itself(text[done : found.start()]))
        char = found[0]
        stand_in = _BLANKS.get(char) or _stand_in(char)
        # Stand-ins that touch make one part, and stray bytes that touch share their brackets: ‹e7 8c›.
        if parts and parts[-1].faint:
            before = parts.pop().text
            if _is_stray_byte(char) and _is_stray_byte(text[done - 1]):
                stand_in = before.removesuffix("›") + " " + stand_in.removeprefix("‹")
            else:
                stand_in = before + stand_in
        parts.append(Part(stand_in, faint=True))
        done = found.end()
    if done < len(text):
        parts.append(_as_itself(text[done:]))
    return tuple(parts)


def _as_itself(text: str) -> Part:
    if _ATTACHES.match(text):
        text = "◌" + text
    return Part(text, faint=False)


def label(data: bytes | str, escaped: bool = False) -> str:
    """
    >>> label(b" caf\\xc3")
    '·caf‹c3›'
    """
    if isinstance(data, str):
        data = data.encode(errors="surrogateescape")
    return "".join(part.text for part in label_parts(data, escaped))


def safe(text: str) -> str:
    """Prose, names and messages: spaces and line breaks stay, and whatever could act on a terminal does not."""
    return _DANGEROUS.sub(_defused, text)


def _defused(found: "regex.Match[str]") -> str:
    return _BLANKS.get(found[0]) or _stand_in(found[0])


def one_line(text: str) -> str:
    return safe(text).replace("\n", "↵")


def code_points(data: bytes) -> str:
    """
    >>> code_points("é".encode() + b"\\xe6")
    'U+00E9 ‹e6›'
    """
    return " ".join(map(_code_point, data.decode(errors="surrogateescape")))


def _code_point(char: str) -> str:
    if _is_stray_byte(char):
        return _stand_in(char)
    return f"U+{ord(char):04X}"
