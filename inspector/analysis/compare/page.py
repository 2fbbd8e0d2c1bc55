"""A page of a stretch that has no cut, such as a megabyte of emoji. A job encodes the stretch, and keeps it in pages.

A page ends where all families have a token edge, if there is such a place near. There may be none for megabytes:

    │xa│aa│aa│aa│       The page may then end anywhere. A token that lies across the edge is drawn once, by the page
    │x│aa│aa│aa│a       that it starts in. Only a very wide one, such as `<unk>`, is drawn by each page that it covers.
"""

import zlib
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from inspector.analysis.compare.boundaries import boundaries_of
from inspector.analysis.compare.comparison import Comparison
from inspector.engine.records import DROPPED, RECORD_SIZE
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from inspector.text.buffer import Buffer, Span

_WIDEST_DRAWN_ONCE = 256


class FamilyPage(NamedTuple):
    """The compressed records that touch a page, and how far they reach out of it on each side."""

    packed: bytes
    before: int
    after: int

    def own_records(self) -> bytes:
        """Those that start in the page."""
        records = zlib.decompress(self.packed)
        return records[RECORD_SIZE:] if self.before else records


class KeptPage(NamedTuple):
    families: list[FamilyPage]
    starts_in_disagreement: bool
    ends_in_disagreement: bool

    @property
    def starts_at_token_edges(self) -> bool:
        return not any(family.before for family in self.families)


class Page(Comparison):
    """Its text runs on a little, for the tokens that do. A disagreement is cut off at its edges."""

    def __init__(self, buffer: Buffer, span: Span, tokenizers: Sequence[Tokenizer], kept: KeptPage) -> None:
        start, end = span
        unpacked = [array("i", zlib.decompress(family.packed)) for family in kept.families]
        tokens = []
        for tokenizer, family, pairs in zip(tokenizers, kept.families, unpacked):
            tokens.append(Tokens(_clipped(pairs, family), tokenizer.vocabulary))
        reach = buffer.character_end(end + _WIDEST_DRAWN_ONCE)
        super().__init__(buffer.text(start, reach), tokenizers, tokens)
        self.kept = kept
        self.boundaries = boundaries_of(self.data[: end - start], tokens)
        self._add_cut_off_disagreements()
        # For each family, where a token that started in an earlier page ends. 0 if there is none.
        self.inherited_ends = [0] * len(tokens)
        for index, (family, pairs) in enumerate(zip(kept.families, unpacked)):
            self._settle_edges(index, family, pairs)

    def _add_cut_off_disagreements(self) -> None:
        """What is disputed in them may lie in another page."""
        shared = self.shared_boundaries
        spans = set(self.disagreements)
        if self.kept.starts_in_disagreement:
            spans.add((shared[0], shared[1]))
        if self.kept.ends_in_disagreement:
            spans.add((shared[-2], shared[-1]))
        self.disagreements = sorted(spans)

    def _settle_edges(self, index: int, family: FamilyPage, pairs: "array[int]") -> None:
        tokens = self.tokens[index]
        first_id, first_width = pairs[:2]
        last_id, last_width = pairs[-2:]
        if family.after and last_id != DROPPED and last_width <= _WIDEST_DRAWN_ONCE:
            tokens.ends[-1] += family.after
        if family.before and first_id != DROPPED:
            self.inherited_ends[index] = tokens.ends[0]
            if first_width <= _WIDEST_DRAWN_ONCE:
                del tokens.ids[0], tokens.starts[0], tokens.ends[0]


def _clipped(pairs: "array[int]", family: FamilyPage) -> bytes:
    """Records that cover just the page."""
    clipped = pairs[:]
    clipped[1] -= family.before
    clipped[-1] -= family.after
    return clipped.tobytes()


def inherited_end(block: Comparison, family: int) -> int:
    """Where a family's token that started before a block ends in it. 0 if there is none."""
    return block.inherited_ends[family] if isinstance(block, Page) else 0


def first_own_token(block: Comparison, family: int) -> int:
    """The index of the first token that starts in a block."""
    starts = block.tokens[family].starts
    if starts and starts[0] < inherited_end(block, family):
        return 1
    return 0


def first_own_disagreement(block: Comparison) -> int:
    """The index of the first disagreement that starts in a block."""
    if isinstance(block, Page) and block.kept.starts_in_disagreement:
        return 1
    return 0
