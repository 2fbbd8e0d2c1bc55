"""Where things are in a live comparison, and how many tokens lie between two places.

Each answer is exact, or None while the text that it depends on is still to be counted.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from inspector.analysis.compare.comparison import Comparison, tokens_within
from inspector.analysis.compare.live import LiveComparison
from inspector.analysis.compare.page import first_own_token, inherited_end
from inspector.text.buffer import Span


def tokens_starting_in(live: LiveComparison, span: Span) -> list[int] | None:
    """For each family. Counted so, the lines of a text add up to the whole."""
    return _tokens_up_to(live, span, _starting_before)


def tokens_touching(live: LiveComparison, span: Span) -> list[int] | None:
    """For each family. These are the tokens that a selection lights."""
    return _tokens_up_to(live, span, _ending_before)


def _starting_before(block: Comparison, family: int, offset: int) -> int:
    """Of the tokens that start in a block."""
    return max(bisect_left(block.tokens[family].starts, offset) - first_own_token(block, family), 0)


def _ending_before(block: Comparison, family: int, offset: int) -> int:
    """The same. It is -1 where a token that started in an earlier block has not ended yet."""
    if offset < inherited_end(block, family):
        return -1
    return tokens_within(block.tokens[family], offset, offset).start - first_own_token(block, family)


def _tokens_up_to(live: LiveComparison, span: Span, passed: Callable[[Comparison, int, int], int]) -> list[int] | None:
    """A span that ends past the text takes in the tokens without width at its end, such as EOS."""
    start, end = span
    last_offset = min(end, len(live.buffer))
    if live.is_slow_at(start) or live.is_slow_at(last_offset):
        return None
    first_base, first_block = live.block_at(start)
    last_base, last_block = live.block_at(last_offset)
    between = live.totals_between(first_base, last_base)
    if between is None:
        return None
    counts = []
    for family, cost in enumerate(between.costs):
        left_out = passed(first_block, family, start - first_base)
        taken_in = _starting_before(last_block, family, end - last_base)
        counts.append(cost.tokens - left_out + taken_in)
    return counts


class Overflow(NamedTuple):
    """The first token that is over a limit: its block, its index there, and its span in the text."""

    block_start: int
    index_in_block: int
    span: Span


def overflow(live: LiveComparison, family: int, limit: int) -> Overflow | None:
    """None also if the text fits. A text that is cut short keeps its closing tokens, such as EOS, so they need room."""
    if live.totals.costs[family].tokens <= limit:
        return None
    room = limit
    if live.lineup.add_special:
        room = max(limit - len(live.lineup.tokenizers[family].spec.suffix_ids), 0)
    found = live.locate(family, room)
    if found is None:
        return None
    start, index = found
    _, block = live.block_at(start)
    tokens = block.tokens[family]
    index += first_own_token(block, family)
    return Overflow(start, index, (start + tokens.starts[index], start + tokens.ends[index]))


@dataclass
class Cluster:
    """How many landmarks of one sort a part of the text has, and where the first is."""

    count: int = 0
    first: int | None = None


class Overview(NamedTuple):
    """A cluster for each of several equal parts of the text."""

    disagreements: list[Cluster]
    flags: list[Cluster]


def overview(live: LiveComparison, parts: int) -> Overview:
    """Of as much as is counted."""
    found = Overview([Cluster() for _ in range(parts)], [Cluster() for _ in range(parts)])
    size = max(len(live.buffer), 1)
    for start, block in live.stretches():
        if block.landmarks:
            _add_to_clusters(found.disagreements, block.landmarks.disagreements, start, size)
            _add_to_clusters(found.flags, block.landmarks.flags, start, size)
    return found


def _add_to_clusters(clusters: list[Cluster], offsets: Sequence[int], base: int, size: int) -> None:
    parts = len(clusters)
    index = 0
    while index < len(offsets):
        offset = base + offsets[index]
        part = min(offset * parts // size, parts - 1)
        part_end = (part + 1) * size / parts
        after = bisect_left(offsets, part_end - base, index + 1)
        cluster = clusters[part]
        cluster.count += after - index
        if cluster.first is None:
            cluster.first = offset
        index = after
