"""What a counting job does: a stretch of text as counted blocks."""

import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby, pairwise
from typing import NamedTuple

import numpy as np

from inspector.analysis.compare.blocks import COUNTED_BLOCK_BYTES, Block, BlockList, Landmarks
from inspector.analysis.compare.boundaries import Boundaries, boundaries_of_pages
from inspector.analysis.compare.costs import Cost
from inspector.analysis.compare.encoded import EncodedFamily
from inspector.analysis.compare.lineup import Lineup, RawPassage
from inspector.analysis.compare.page import FamilyPage, KeptPage
from inspector.analysis.compare.totals import Totals
from inspector.engine.batch.records import count_kept
from inspector.engine.cuts import Passage, passages
from inspector.progress import Progress, no_progress
from inspector.text.buffer import Buffer, Span, is_inside_character
from inspector.text.reading import utf8_chunks

# The app turns a page into a comparison between two keys.
PAGE_BYTES = 4096
_BYTES_IN_A_BATCH = 1 << 20
_PAGES_BETWEEN_REPORTS = 64
_QUICKEST_COMPRESSION = 1


def counted_blocks(lineup: Lineup, passage: RawPassage, progress: Progress) -> Iterator[Block]:
    buffer = Buffer.of_utf8(passage.data)
    blocks = BlockList(buffer, lineup.is_cut)

    def batch_of(index: int) -> int:
        """A long block is alone in its batch."""
        if blocks.blocks[index].is_long:
            return -1 - index
        return blocks.starts[index] // _BYTES_IN_A_BATCH

    for batch, indexes in groupby(blocks.in_order(COUNTED_BLOCK_BYTES), batch_of):
        parts = [blocks.raw_passage(index).inside(passage) for index in indexes]
        if batch < 0:
            yield from pages_of(lineup, parts[0], progress)
        else:
            yield from _short_blocks(lineup, [part.decoded() for part in parts])


def _short_blocks(lineup: Lineup, parts: Sequence[Passage]) -> Iterator[Block]:
    """Neighbours, which are encoded in one batch, and whose disagreements are found in one pass."""
    datas = [part.text.encode() for part in parts]
    data = b"".join(datas)
    families = []
    records_by_family = []
    for tokenizer in lineup.tokenizers:
        records = lineup.records_of_all(tokenizer, parts)
        family = EncodedFamily(tokenizer)
        family.add(data, b"".join(records))
        families.append(family)
        records_by_family.append(records)
    disagreements = _Disagreements(boundaries_of_pages(data, [family.paged_tokens() for family in families]))
    spans = pairwise(accumulate(map(len, datas), initial=0))
    for index, span in enumerate(spans):
        own_records = [records[index] for records in records_by_family]
        costs = []
        for family, own in zip(families, own_records):
            lost = family.tokenizer.loss.measure(datas[index], own) if family.cost.lost else 0
            costs.append(Cost(count_kept(own), lost))
        flags = [start for start, _ in lineup.flagged_spans(parts[index].text, own_records)]
        landmarks = Landmarks(disagreements.starts_in(span), array("I", flags))
        yield Block(Totals(len(datas[index]), costs, len(landmarks.disagreements)), landmarks)


def pages_of(
    lineup: Lineup, passage: RawPassage, progress: Progress = no_progress, page_bytes: int = PAGE_BYTES
) -> Iterator[Block]:
    """Of a stretch in which the families share no cut. Each is encoded at its own cuts, if it has any."""
    data = passage.data
    families = [_encoded(lineup, family, passage, progress) for family in range(len(lineup.tokenizers))]
    progress("comparing", 0, len(data))
    boundaries = boundaries_of_pages(data, [family.paged_tokens() for family in families])
    disagreements = _Disagreements(boundaries)
    readers = list(map(_RecordReader, families))
    for number, (start, end) in enumerate(_page_spans(data, boundaries, page_bytes)):
        if number % _PAGES_BETWEEN_REPORTS == 0:
            progress("comparing", start, len(data))
        touching = [reader.take(start, end, is_last=end == len(data)) for reader in readers]
        # An edit replaces all the pages of a stretch, so the first can stand for what is lost in all.
        costs = [Cost(own.token_count, 0 if start else family.cost.lost) for own, family in zip(touching, families)]
        flagged = lineup.flagged_spans(data[start:end].decode(), [own.clipped for own in touching])
        flags = [place for place, _ in flagged]
        landmarks = Landmarks(disagreements.starts_in((start, end)), array("I", flags))
        kept = KeptPage([own.page for own in touching], disagreements.cross(start), disagreements.cross(end))
        totals = Totals(end - start, costs, len(landmarks.disagreements))
        yield Block(totals, landmarks, kept=kept, starts_at_cut=start == 0)


def _encoded(lineup: Lineup, index: int, passage: RawPassage, progress: Progress) -> EncodedFamily:
    tokenizer = lineup.tokenizers[index]
    family = EncodedFamily(tokenizer)
    task = f"encoding with {tokenizer.name}"
    done = index * len(passage.data)
    total = len(lineup.tokenizers) * len(passage.data)
    progress(task, done, total)
    for part in passages(tokenizer.cut_test(lineup.specials), utf8_chunks(passage.data)):
        data = part.text.encode()
        placed = Passage(part.text, part.is_first and passage.is_first, part.is_last and passage.is_last)
        family.add(data, lineup.records(tokenizer, placed))
        done += len(data)
        progress(task, done, total)
    return family


def _page_spans(data: bytes, boundaries: Boundaries, page_bytes: int) -> Iterable[Span]:
    edges = [0]
    while edges[-1] + 2 * page_bytes < len(data):
        near = edges[-1] + page_bytes
        window = range(near, near + page_bytes // 2)
        places = chain(boundaries.shared(window.start, window.stop), window)
        edges.append(next(at for at in places if not is_inside_character(data, at)))
    return pairwise([*edges, len(data)])


class _Disagreements:
    def __init__(self, boundaries: Boundaries) -> None:
        edges = array("I", chain.from_iterable(boundaries.disagreements()))
        self._starts = edges[0::2]
        self._ends = edges[1::2]

    def starts_in(self, span: Span) -> "array[int]":
        """Counted from the span's start."""
        start, end = span
        within = self._starts[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        return array("I", [offset - start for offset in within])

    def cross(self, offset: int) -> bool:
        index = bisect_left(self._starts, offset) - 1
        return index >= 0 and self._ends[index] > offset


class _Touching(NamedTuple):
    """A family's records that touch a page."""

    page: FamilyPage
    # So that they cover just the page.
    clipped: bytes
    # Of the tokens that start in it.
    token_count: int


class _RecordReader:
    """Hands out a family's records, page after page."""

    def __init__(self, family: EncodedFamily) -> None:
        self._unread = family.pages()
        # A row for each record in hand, and their edges.
        self._pairs = np.empty((0, 2), np.int32)
        self._edges = np.zeros(1, np.int64)

    def take(self, start: int, end: int, *, is_last: bool) -> _Touching:
        """Tokens without width at a page's end belong to the next, if there is one."""
        while (is_last or self._edges[-1] < end) and (more := next(self._unread, None)):
            pairs = np.frombuffer(more.records, np.int32).reshape(-1, 2)
            self._pairs = np.concatenate([self._pairs, pairs])
            self._edges = np.append(self._edges, more.start + pairs[:, 1].cumsum())
        count = len(self._pairs) if is_last else int(self._edges.searchsorted(end))
        touching = self._pairs[:count].copy()
        before = start - int(self._edges[0])
        after = int(self._edges[count]) - end
        finished = count - 1 if after else count
        self._pairs = self._pairs[finished:]
        self._edges = self._edges[finished:]

        page = FamilyPage(zlib.compress(touching.tobytes(), _QUICKEST_COMPRESSION), before, after)
        starting = touching[1:] if before else touching
        touching[0, 1] -= before
        touching[-1, 1] -= after
        return _Touching(page, touching.tobytes(), count_kept(starting.tobytes()))
