"""The families that are set side by side, and how they are run on a stretch of a longer text."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.costs import Cost, cost_of
from inspector.engine.cuts import CutTest, Passage
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from inspector.text.buffer import Span

if TYPE_CHECKING:
    from inspector.analysis.compare.flags import Flagger

# More than a search through 50 MB tries.
_PLACES_REMEMBERED = 8192


class RawPassage(NamedTuple):
    """A passage as UTF-8, for one that may be long. Decoding megabytes for a job would hold up the keys."""

    data: bytes
    is_first: bool
    is_last: bool

    def inside(self, outer: "RawPassage") -> "RawPassage":
        return RawPassage(self.data, self.is_first and outer.is_first, self.is_last and outer.is_last)

    def decoded(self) -> Passage:
        return Passage(self.data.decode(), self.is_first, self.is_last)


def _is_cut_for_all(tests: Sequence[CutTest], left: str, right: str) -> bool:
    return all(test(left, right) for test in tests)


class Lineup:
    def __init__(
        self,
        tokenizers: Sequence[Tokenizer],
        specials: Specials = "parse",
        add_special: bool = False,
        flaggers: Sequence["Flagger | None"] = (),
    ) -> None:
        """To find flags it needs `flaggers`: one for each family, or None for a family that has no audit yet."""
        self.tokenizers = tokenizers
        self.specials: Specials = specials
        self.add_special = add_special
        self.flaggers = flaggers
        cut_tests = [tokenizer.cut_test(specials) for tokenizer in tokenizers]
        # Whether every family can be cut between two contexts. A text with no cut is searched again and again.
        self.is_cut: CutTest = lru_cache(maxsize=_PLACES_REMEMBERED)(partial(_is_cut_for_all, cut_tests))

    def __reduce__(self) -> tuple[type["Lineup"], tuple[object, ...]]:
        return Lineup, (self.tokenizers, self.specials, self.add_special, self.flaggers)

    def compare(self, passage: Passage) -> Comparison:
        tokens = [Tokens(self.records(tokenizer, passage), tokenizer.vocabulary) for tokenizer in self.tokenizers]
        return Comparison(passage.text, self.tokenizers, tokens)

    def flagged_spans(self, text: str, records_by_family: Sequence[bytes]) -> list[Span]:
        spans: set[Span] = set()
        for flagger, records in zip(self.flaggers, records_by_family):
            if flagger:
                spans.update((flag.start, flag.end) for flag in flagger.flags(text, records))
        return sorted(spans)

    def bare_costs(self, tokenizer: Tokenizer, passages: Sequence[Passage]) -> list[Cost]:
        """Without the tokens that `add_special` puts around a text. Many short passages are encoded as one batch."""
        all_records = self._bare_records_of_all(tokenizer, passages)
        return [cost_of(tokenizer, passage.text.encode(), records) for passage, records in zip(passages, all_records)]

    def records(self, tokenizer: Tokenizer, passage: Passage) -> bytes:
        records = tokenizer.records(passage.text, self.specials, continued=not passage.is_first)
        return self._framed(tokenizer, passage, records)

    def records_of_all(self, tokenizer: Tokenizer, passages: Sequence[Passage]) -> list[bytes]:
        all_records = self._bare_records_of_all(tokenizer, passages)
        return [self._framed(tokenizer, passage, records) for passage, records in zip(passages, all_records)]

    def _bare_records_of_all(self, tokenizer: Tokenizer, passages: Sequence[Passage]) -> list[bytes]:
        texts = [passage.text for passage in passages]
        continued = [not passage.is_first for passage in passages]
        return tokenizer.records_of_all(texts, self.specials, continued=continued)

    def _framed(self, tokenizer: Tokenizer, passage: Passage, records: bytes) -> bytes:
        if self.add_special:
            return tokenizer.framed(records, start=passage.is_first, end=passage.is_last)
        return records
