"""A text's disagreements, grouped by kind, with the costliest first.

A disagreement costs the most tokens that any family spends on it, less the fewest. Stretches that have the same text
and are cut the same way make one finding, which costs that much each time it occurs.
"""

from array import array
from collections.abc import Iterator, Sequence
from operator import mul
from typing import NamedTuple

from inspector.analysis.compare.blocks import BlockList
from inspector.analysis.compare.comparison import Comparison, tokens_within
from inspector.analysis.compare.kinds import KINDS_BY_WEIGHT, Kind
from inspector.analysis.compare.lineup import Lineup, RawPassage
from inspector.analysis.compare.page import Page, first_own_token
from inspector.engine.records import DROPPED, record, unpack
from inspector.progress import Progress, no_progress
from inspector.text.buffer import Buffer, Span

# One disagreement can be megabytes long. This many of each family's tokens are kept, which is more than a line shows.
TOKENS_KEPT = 64
_TASK = "listing disagreements"
# Well under a long block, which is one without cuts.
_BLOCK_BYTES = 8000


class Portion(NamedTuple):
    """A token, or DROPPED, and the bytes of the text that it covers."""

    id: int
    source: bytes


class Finding(NamedTuple):
    """A stretch of text that the families cut differently, wherever it occurs."""

    data: bytes
    kind: Kind
    # For each family, its number of tokens, and the first of them as records, since a text can have a million findings.
    counts: tuple[int, ...]
    records: tuple[bytes, ...]
    # The offset of each occurrence, in order.
    starts: "array[int]"

    @property
    def cost(self) -> int:
        """Of one occurrence."""
        return max(self.counts) - min(self.counts)

    @property
    def total_cost(self) -> int:
        return self.cost * len(self.starts)

    def span(self, occurrence: int) -> Span:
        start = self.starts[occurrence]
        return start, start + len(self.data)

    def portions(self, family: int) -> Iterator[Portion]:
        """How a family cuts it, as far as TOKENS_KEPT tokens."""
        start = 0
        for id, width in zip(*unpack(self.records[family])):
            yield Portion(id, self.data[start : start + width])
            start += width


class Group(NamedTuple):
    """The findings of one kind, with the costliest first."""

    kind: Kind
    findings: list[Finding]
    occurrences: int
    total_cost: int
    # For each family, the tokens that it spends on all of them.
    counts: list[int]


def survey(comparison: Comparison) -> list[Group]:
    """The costliest kind comes first."""
    surveyor = Surveyor()
    surveyor.add(comparison)
    return surveyor.groups()


def survey_text(data: bytes, lineup: Lineup, progress: Progress = no_progress) -> list[Group]:
    """The same for a long text. Only one block's tokens are held at a time."""
    buffer = Buffer.of_utf8(data)
    blocks = BlockList(buffer, lineup.is_cut)
    surveyor = Surveyor()
    for index in blocks.in_order(_BLOCK_BYTES):
        start = blocks.starts[index]
        passage = blocks.raw_passage(index)
        progress(_TASK, start, len(buffer))
        if not blocks.blocks[index].is_long:
            surveyor.add(lineup.compare(passage.decoded()), start)
            continue
        for base, page in _pages(buffer, start, passage, lineup):
            progress(_TASK, base, len(buffer))
            surveyor.add(page, base)
    return surveyor.groups()


def _pages(buffer: Buffer, start: int, passage: RawPassage, lineup: Lineup) -> Iterator[tuple[int, Page]]:
    from inspector.analysis.compare.long.counting import pages_of

    for block in pages_of(lineup, passage):
        assert block.totals and block.kept
        end = start + block.totals.size
        yield start, Page(buffer, (start, end), lineup.tokenizers, block.kept)
        start = end


class Surveyor:
    """Gathers the findings of a text's blocks, which are added in order."""

    def __init__(self) -> None:
        self._findings: dict[tuple[bytes, ...], Finding] = {}
        # Of a disagreement that runs on from page to page.
        self._parts: list[Finding] = []

    def add(self, block: Comparison, base: int = 0) -> None:
        spans = block.disagreements
        if not isinstance(block, Page):
            self._add_whole(block, base, spans)
            return
        if block.kept.starts_in_disagreement:
            self._add_part(block, base, spans[0])
            spans = spans[1:]
            if spans or not block.kept.ends_in_disagreement:
                self._join_parts()
        if block.kept.ends_in_disagreement and spans:
            self._add_part(block, base, spans[-1])
            spans = spans[:-1]
        self._add_whole(block, base, spans)

    def _add_whole(self, block: Comparison, base: int, spans: Sequence[Span]) -> None:
        families = range(len(block.tokens))
        for span in spans:
            start, end = span
            indexes = [own_tokens(block, family, span) for family in families]
            ids = [tokens.ids[own.start : own.stop].tobytes() for tokens, own in zip(block.tokens, indexes)]
            key = (block.data[start:end], *ids)
            if key not in self._findings:
                self._findings[key] = _finding(block, span, indexes)
            self._findings[key].starts.append(base + start)

    def _add_part(self, page: Page, base: int, span: Span) -> None:
        indexes = []
        for family in range(len(page.tokens)):
            own = own_tokens(page, family, span)
            indexes.append(range(max(own.start, first_own_token(page, family)), own.stop))
        part = _finding(page, span, indexes)
        part.starts.append(base + span[0])
        self._parts.append(part)

    def _join_parts(self) -> None:
        first = self._parts[0]
        data = b"".join(part.data for part in self._parts)
        kind = max((part.kind for part in self._parts), key=KINDS_BY_WEIGHT.index)
        counts = tuple(map(sum, zip(*(part.counts for part in self._parts))))
        joined = Finding(data, kind, counts, first.records, array("I"))
        self._findings.setdefault((data, *first.records), joined).starts.extend(first.starts)
        self._parts = []

    def groups(self) -> list[Group]:
        """Of findings that cost the same, the more frequent comes first, and then the earlier."""
        ranked = sorted(self._findings.values(), key=lambda found: (-found.total_cost, -len(found.starts)))
        by_kind: dict[Kind, list[Finding]] = {}
        for finding in ranked:
            by_kind.setdefault(finding.kind, []).append(finding)
        groups = map(_group, by_kind.values())
        return sorted(groups, key=lambda group: (-group.total_cost, -group.occurrences))


def _group(findings: list[Finding]) -> Group:
    times = [len(finding.starts) for finding in findings]
    total_cost = sum(finding.total_cost for finding in findings)
    by_family = zip(*(finding.counts for finding in findings))
    counts = [sum(map(mul, own_counts, times)) for own_counts in by_family]
    return Group(findings[0].kind, findings, sum(times), total_cost, counts)


def own_tokens(block: Comparison, family: int, span: Span) -> range:
    """The indexes of a family's tokens in a disagreement. BOS stands where the first starts, but is no part of it."""
    tokens = block.tokens[family]
    indexes = tokens_within(tokens, *span)
    if indexes.start > 0:
        return indexes
    opening = list(block.tokenizers[family].spec.prefix_ids)
    count = len(opening)
    if tokens.ids[:count].tolist() == opening and not any(tokens.ends[:count]):
        return indexes[count:]
    return indexes


def _finding(block: Comparison, span: Span, indexes: Sequence[range]) -> Finding:
    start, end = span
    records = tuple(_records(block, family, span, own) for family, own in enumerate(indexes))
    return Finding(block.data[start:end], block.kind(start, end), tuple(map(len, indexes)), records, array("I"))


def _records(block: Comparison, family: int, span: Span, indexes: range) -> bytes:
    tokens = block.tokens[family]
    reached, end = span
    records = b""
    for index in indexes[:TOKENS_KEPT]:
        if tokens.starts[index] > reached:
            records += record(DROPPED, tokens.starts[index] - reached)
            reached = tokens.starts[index]
        records += record(tokens.ids[index], tokens.ends[index] - reached)
        reached = tokens.ends[index]
    if reached < end and len(indexes) <= TOKENS_KEPT:
        records += record(DROPPED, end - reached)
    return records
