"""The ways to read what is typed into a search: as text, ids, hex, a stored spelling or a regex."""

import re
from typing import Literal, NamedTuple

from inspector.engine.alphabet import unspell
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError

SearchBy = Literal["auto", "text", "id", "hex", "spelling", "regex"]

_HEX = re.compile(r"(?:(?:0x|\\x)?[0-9a-f]{2}[ ,]*)+", re.IGNORECASE)
_HEX_PUNCTUATION = re.compile(r"0[xX]|\\[xX]|,")
_IDS = re.compile(r"#?(?P<first>\d{1,9})(?:(?:-|\.\.)(?P<last>\d{1,9}))?", re.ASCII)


class Query(NamedTuple):
    """With "auto" it is read every way that it can be, and /…/ is a regex."""

    text: str
    by: SearchBy

    def _allows(self, way: SearchBy) -> bool:
        return self.by in ("auto", way)

    def as_regex(self) -> str | None:
        if self.by == "regex":
            return self.text
        is_between_slashes = self.text.startswith("/") and self.text.endswith("/")
        if self.by == "auto" and is_between_slashes and self.text.strip("/"):
            return self.text[1:-1]
        return None

    def named_ids(self, tokenizer: Tokenizer) -> list[int]:
        """The slots that it names outright, by number or by entry."""
        vocabulary = tokenizer.vocabulary
        ids = list(self.id_range(vocabulary.size))
        # A byte-level entry is not stored as it is spelled, and is found by its bytes instead.
        is_spelling = self._allows("spelling") and not tokenizer.spec.model.byte_level
        if is_spelling and self.text in vocabulary.entry_ids:
            ids.append(vocabulary.entry_ids[self.text])
        return ids

    def id_range(self, size: int) -> range:
        numbers = _IDS.fullmatch(self.text)
        if numbers and self._allows("id"):
            first = int(numbers["first"])
            last = int(numbers["last"] or first)
            return range(first, min(last + 1, size))
        if self.by == "id":
            raise TokviewError("an id is a number, or a range such as 100-200")
        return range(0)

    def needles(self, tokenizer: Tokenizer) -> list[bytes]:
        """The different bytes that it may stand for."""
        readings: list[bytes | None] = []
        if self._allows("text"):
            readings.append(self.text.encode())
        if self._allows("spelling"):
            readings.append(self._as_spelling(tokenizer))
        if self._allows("hex"):
            readings.append(self._as_hex())
        return list(dict.fromkeys(filter(None, readings)))

    def _as_spelling(self, tokenizer: Tokenizer) -> bytes | None:
        if tokenizer.spec.model.byte_level:
            return unspell(self.text)
        return tokenizer.vocabulary.bytes_of_entry(self.text)

    def _as_hex(self) -> bytes | None:
        # "face" and "2024" are hex too, but hardly meant so.
        if self.by == "auto" and (self.text.isalpha() or self.text.isdigit()):
            return None
        if _HEX.fullmatch(self.text):
            return bytes.fromhex(_HEX_PUNCTUATION.sub("", self.text))
        if self.by == "hex":
            raise TokviewError("hex is pairs of digits, such as e6 98 af")
        return None
