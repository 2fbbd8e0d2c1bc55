"""A text's disagreements, grouped by kind, with the costliest first.

A disagreement costs the most tokens that any family spends on it, less the fewest. Stretches that have the same text
and are cut the same way make one finding, which costs that much each time it occurs.
"""

from array import array
from collections.abc import Iterator, Sequence
from operator import mul
from typing import NamedTuple

from inspector.analysis.compare.blocks import BlockList
from inspector.analysis.compare.comparison import Comparison, Kind, tokens_within
from inspector.analysis.compare.lineup import Lineup
from inspector.engine.records import DROPPED, record, unpack
from inspector.progress import Progress, no_progress
from inspector.text.buffer import Buffer, Span

# One disagreement can be megabytes long. This many of each family's tokens are kept, which is more than a line shows.
TOKENS_KEPT = 64
_BLOCK_BYTES = 16_000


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


def survey_text(text: str, lineup: Lineup, progress: Progress = no_progress) -> list[Group]:
    """The same for a long text. Only one block's tokens are held at a time."""
    buffer = Buffer(text)
    blocks = BlockList(buffer, lineup.is_cut)
    surveyor = Surveyor()
    offset = 0
    while offset < len(buffer):
        progress("listing disagreements", offset, len(buffer))
        index = blocks.cut_down(offset, _BLOCK_BYTES)
        surveyor.add(lineup.compare(blocks.passage(index)), offset)
        offset = blocks.end(index)
    return surveyor.groups()


class Surveyor:
    """Gathers the findings of a text's blocks, which are added in order."""

    def __init__(self) -> None:
        self._findings: dict[tuple[bytes, ...], Finding] = {}

    def add(self, block: Comparison, base: int = 0) -> None:
        families = range(len(block.tokens))
        for span in block.disagreements:
            start, end = span
            indexes = [own_tokens(block, family, span) for family in families]
            ids = [tokens.ids[own.start : own.stop].tobytes() for tokens, own in zip(block.tokens, indexes)]
            key = (block.data[start:end], *ids)
            if key not in self._findings:
                self._findings[key] = _finding(block, span, indexes)
            self._findings[key].starts.append(base + start)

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
