"""A part of a text, with the tokens that it has where it stands. Encoded alone, it could have others."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from inspector.analysis.compare.blocks import LONG_BLOCK_BYTES, BlockList
from inspector.analysis.compare.comparison import Comparison, Digest, tokens_within
from inspector.analysis.compare.lineup import Lineup, RawPassage
from inspector.analysis.compare.page import KeptPage
from inspector.engine.records import DROPPED, record
from inspector.engine.tokens import Tokens
from inspector.errors import TokviewError
from inspector.text.buffer import Buffer, Span, is_inside_character

_REACH_BYTES = 384
# Of text around a selection, in a stretch where the families agree on no token edge.
_MOST_BYTES_AROUND = 1_000_000


class Selected(NamedTuple):
    """A span of a passage. One that ends past the text takes in the tokens without width there, such as EOS."""

    passage: RawPassage
    span: Span


def selected_in(buffer: Buffer, lineup: Lineup, span: Span) -> Selected:
    """The passage reaches only to the cuts around the span, so the size of the text does not matter."""
    start, end = span
    blocks = BlockList(buffer, lineup.is_cut)
    first = blocks.starts[blocks.cut_down(start, _REACH_BYTES)]
    last = blocks.end(blocks.cut_down(min(end, len(buffer)), _REACH_BYTES))
    passage = RawPassage(buffer.utf8(first, last), is_first=first == 0, is_last=last == len(buffer))
    return Selected(passage, (start - first, end - first))


def _around(lineup: Lineup, selected: Selected) -> tuple[Comparison, Span]:
    """The passage or, if its cuts are far from the span, only the pages around that. And the span in it."""
    data = selected.passage.data
    start, end = selected.span
    if len(data) - (end - start) <= 2 * LONG_BLOCK_BYTES:
        return lineup.compare(selected.passage.decoded()), selected.span
    from inspector.analysis.compare.long.counting import pages_of

    first = 0
    last = 0
    pages: list[KeptPage] = []
    for block in pages_of(lineup, selected.passage):
        assert block.totals and block.kept
        if block.kept.starts_at_token_edges and last > end:
            break
        if block.kept.starts_at_token_edges and last <= start:
            first = last
            pages = []
        pages.append(block.kept)
        last += block.totals.size
    if (last - first) - (end - start) > _MOST_BYTES_AROUND and len(lineup.tokenizers) > 1:
        raise TokviewError("the families share no boundary near the selection; use `tokview encode`")
    tokens = []
    for family, tokenizer in enumerate(lineup.tokenizers):
        records = b"".join(page.families[family].own_records() for page in pages)
        tokens.append(Tokens(records, tokenizer.vocabulary))
    return Comparison(data[first:last].decode(), lineup.tokenizers, tokens), (start - first, end - first)


def touched_ids(lineup: Lineup, selected: Selected) -> list[int]:
    """Of a lineup of one family. These are the tokens that a selection lights and counts."""
    around, span = _around(lineup, selected)
    (tokens,) = around.tokens
    touched = tokens_within(tokens, *span)
    return tokens.ids[touched.start : touched.stop].tolist()


def comparison_of(lineup: Lineup, selected: Selected) -> Comparison:
    """The span is widened to where every family cuts between two characters, so that all cover the same text."""
    whole, (start, end) = _around(lineup, selected)
    size = len(whole.data)
    if start == 0 and end > size:
        return whole
    cuts = [cut for cut in whole.shared_boundaries if not is_inside_character(whole.data, cut)]
    start = cuts[bisect_right(cuts, start) - 1]
    if end <= size:
        end = cuts[bisect_left(cuts, end)]
    tokens = []
    for tokenizer, own in zip(whole.tokenizers, whole.tokens):
        tokens.append(Tokens(_records_within(own, (start, end), size), tokenizer.vocabulary))
    return Comparison(whole.data[start:end].decode(), whole.tokenizers, tokens)


def digest_of(lineup: Lineup, selected: Selected) -> tuple[str, Digest]:
    """`comparison_of`, in a form that a job can send back."""
    comparison = comparison_of(lineup, selected)
    return comparison.text, comparison.digest()


def _records_within(tokens: Tokens, span: Span, size: int) -> bytes:
    reached, end = span
    records = []
    for index in tokens_within(tokens, *span):
        if tokens.starts[index] > reached:
            records.append(record(DROPPED, tokens.starts[index] - reached))
        records.append(record(tokens.ids[index], tokens.ends[index] - tokens.starts[index]))
        reached = tokens.ends[index]
    left_over = min(end, size) - reached
    if left_over:
        records.append(record(DROPPED, left_over))
    return b"".join(records)
