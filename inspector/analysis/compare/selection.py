"""A part of a text, with the tokens that it has where it stands. Encoded alone, it could have others."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from inspector.analysis.compare.blocks import BlockList
from inspector.analysis.compare.comparison import Comparison, Digest, tokens_within
from inspector.analysis.compare.lineup import Lineup, Passage
from inspector.engine.records import DROPPED, record
from inspector.engine.tokens import Tokens
from inspector.text.buffer import Buffer, Span, is_inside_character

_REACH_BYTES = 384


class Selected(NamedTuple):
    """A span of a passage. One that ends past the text takes in the tokens without width there, such as EOS."""

    passage: Passage
    span: Span


def selected_in(buffer: Buffer, lineup: Lineup, span: Span) -> Selected:
    """The passage reaches only to the cuts around the span, so the size of the text does not matter."""
    start, end = span
    blocks = BlockList(buffer, lineup.is_cut)
    first = blocks.starts[blocks.cut_down(start, _REACH_BYTES)]
    last = blocks.end(blocks.cut_down(min(end, len(buffer)), _REACH_BYTES))
    passage = Passage(buffer.text(first, last), is_first=first == 0, is_last=last == len(buffer))
    return Selected(passage, (start - first, end - first))


def touched_ids(lineup: Lineup, selected: Selected) -> list[int]:
    """Of a lineup of one family. These are the tokens that a selection lights and counts."""
    (tokens,) = lineup.compare(selected.passage).tokens
    touched = tokens_within(tokens, *selected.span)
    return tokens.ids[touched.start : touched.stop].tolist()


def comparison_of(lineup: Lineup, selected: Selected) -> Comparison:
    """The span is widened to where every family cuts between two characters, so that all cover the same text."""
    whole = lineup.compare(selected.passage)
    size = len(whole.data)
    start, end = selected.span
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
