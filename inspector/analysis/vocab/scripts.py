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


def script_indexes(entries: Iterable[bytes]) -> bytes:
    """For each entry, the index in SCRIPTS of its first letter's script, or else of what it starts with."""
    letters, others = (regex.compile("|".join(f"({c})" for c in kinds.values())) for kinds in (_WRITING_SYSTEMS, _REST))

    def index(data: bytes) -> int:
        text = data.decode(errors="ignore")
        if found := letters.search(text, concurrent=False):
            return (found.lastindex or 1) - 1
        if found := others.search(text, concurrent=False):
            return (found.lastindex or 1) - 1 + len(_WRITING_SYSTEMS)
        return SCRIPTS.index("Spaces" if text and len(text.encode()) == len(data) else "Bytes")

    return bytes([0 if data.lstrip().isalpha() else index(data) for data in entries])
