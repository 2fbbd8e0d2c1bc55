"""Finds out that the other side's ids are those of another family on this computer. Nothing is downloaded."""

from contextlib import suppress
from functools import cached_property

from inspector.analysis.parity.frames import unframings
from inspector.catalog.families import families, installed_families
from inspector.catalog.packs import read_stored
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError

# A family is tried on this much of a long text, before it is tried on all.
_CHARACTERS_TRIED_FIRST = 5000
# The end of a text's head is no cut, so its last tokens may not be those of the whole text.
UNSETTLED_IDS = 64


class OtherFamilies:
    def __init__(self, specials: Specials) -> None:
        self._specials: Specials = specials

    @cached_property
    def _tokenizers(self) -> list[Tokenizer]:
        tokenizers = []
        for name in installed_families():
            # A damaged pack is reported when its family is asked for.
            with suppress(TokviewError):
                tokenizers.append(Tokenizer(read_stored(families()[name].pack_path, name), name))
        return tokenizers

    def that_give(self, text: str, theirs: list[int], *, goes_on: bool = False) -> list[Tokenizer]:
        """With or without their own BOS and EOS. If the text `goes_on`, it is only the head of the one they encoded."""
        fitting = []
        for tokenizer in self._tokenizers:
            # A family that cannot encode this text did not.
            with suppress(TokviewError):
                if self._gives(tokenizer, text, theirs, goes_on=goes_on):
                    fitting.append(tokenizer)
        return fitting

    def _gives(self, tokenizer: Tokenizer, text: str, theirs: list[int], *, goes_on: bool) -> bool:
        bodies = [each.body for each in unframings(tokenizer.spec, theirs, add_special=False)]
        if len(text) > _CHARACTERS_TRIED_FIRST and not self._starts(tokenizer, text[:_CHARACTERS_TRIED_FIRST], bodies):
            return False
        if goes_on:
            return len(theirs) > UNSETTLED_IDS and self._starts(tokenizer, text, bodies)
        ids = tokenizer.encode(text, specials=self._specials)
        # That a family drops the text, or knows none of it, is no likeness.
        says_something = any(id != tokenizer.spec.model.unknown_id for id in ids)
        return says_something and ids in bodies

    def _starts(self, tokenizer: Tokenizer, head: str, bodies: list[list[int]]) -> bool:
        settled = tokenizer.encode(head, specials=self._specials)[:-UNSETTLED_IDS]
        return any(body[: len(settled)] == settled for body in bodies)
