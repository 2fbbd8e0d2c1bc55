"""Which writing system each slot belongs to."""

from collections.abc import Iterable

import regex

_WRITING_SYSTEMS = {
    "Latin": r"\p{Latin}",
    "Han": r"\p{Han}",
    "Cyrillic": r"\p{Cyrillic}",
    "Arabic": r"\p{Arabic}",
    "Hangul": r"\p{Hangul}",
    "Kana": r"[\p{Hiragana}\p{Katakana}]",
    "Thai": r"\p{Thai}",
    "Devanagari": r"\p{Devanagari}",
    "Hebrew": r"\p{Hebrew}",
    "Greek": r"\p{Greek}",
    "Other script": r"[\p{L}\p{M}]",
}
_REST = {"Digits": r"\p{N}", "Emoji": r"\p{Extended_Pictographic}", "Symbols": r"\S"}
SCRIPTS = (*_WRITING_SYSTEMS, *_REST, "Spaces", "Bytes")

_LATIN = SCRIPTS.index("Latin")
_SPACES = SCRIPTS.index("Spaces")
_BYTES = SCRIPTS.index("Bytes")


def script_indexes(entries: Iterable[bytes]) -> bytes:
    """For each entry, the index in SCRIPTS of its first letter's script, or else of what it starts with."""
    letters = _any_of(_WRITING_SYSTEMS.values())
    others = _any_of(_REST.values())

    def index_of(data: bytes) -> int:
        text = data.decode(errors="ignore")
        if found := letters.search(text, concurrent=False):
            return _which_matched(found)
        if found := others.search(text, concurrent=False):
            return len(_WRITING_SYSTEMS) + _which_matched(found)
        if text and text.encode() == data:
            return _SPACES
        return _BYTES

    # Most entries are ASCII words, which need no pattern.
    return bytes([_LATIN if data.lstrip().isalpha() else index_of(data) for data in entries])


def _any_of(classes: Iterable[str]) -> "regex.Pattern[str]":
    return regex.compile("|".join(f"({each})" for each in classes))


def _which_matched(found: "regex.Match[str]") -> int:
    """Groups are numbered from 1."""
    return (found.lastindex or 1) - 1
