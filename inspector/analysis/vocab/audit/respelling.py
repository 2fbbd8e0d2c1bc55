"""Other ways to type a slot's text, for when its own spelling never reaches the model."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property

from inspector.engine.tokenizer import Tokenizer

_CODE_POINTS_TRIED = range(0x20000)
# Unassigned, private, surrogates, and the letters without case, of which there are tens of thousands.
_SELDOM_REWRITTEN = ("Cn", "Co", "Cs", "Lo")
_LIKELY_TO_VANISH = "\x04\x06\x13\x7f\u200b\ufffd\u0301\U00040000"


class Respeller:
    def __init__(self, tokenizer: Tokenizer, normalize: Callable[[str], str]) -> None:
        self._tokenizer = tokenizer
        self._normalize = normalize

    def of(self, text: str) -> Iterator[str]:
        # If the normalisers turn `I` into `Ui`, then `Ic` gives the slot `Uic`.
        if self._sources:
            undone = self._anything_written.sub(lambda written: self._sources[written[0]], text)
            if undone != text:
                yield undone
        # A character that vanishes on the way hides the text from whatever comes before that.
        if self._vanishing and len(text) > 1:
            yield self._vanishing.join(text)

    @cached_property
    def _sources(self) -> dict[str, str]:
        """For each text that the normalisers make out of a single character, the first such character."""
        sources: dict[str, str] = {}
        if not self._tokenizer.spec.normalizers:
            return sources
        for char in map(chr, _CODE_POINTS_TRIED):
            if unicodedata.category(char) not in _SELDOM_REWRITTEN:
                written = self._normalize(char)
                if written not in ("", char):
                    sources.setdefault(written, char)
        return sources

    @cached_property
    def _anything_written(self) -> re.Pattern[str]:
        longest_first = sorted(self._sources, key=len, reverse=True)
        return re.compile("|".join(map(re.escape, longest_first)))

    @cached_property
    def _vanishing(self) -> str | None:
        plain = self._tokenizer.encode("aa")
        for char in _LIKELY_TO_VANISH:
            is_deleted = not self._normalize(char)
            if is_deleted or self._tokenizer.encode(f"a{char}a") == plain:
                return char
        return None
