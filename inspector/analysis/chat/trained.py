"""Which tokens a fine-tune on the replies learns."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from inspector.analysis.chat.render import Rendering, Reply
from inspector.analysis.compare.comparison import tokens_within
from inspector.engine.tokens import Tokens
from inspector.text.buffer import Span

_FROM_MARKS = "as the template's {% generation %} marks them"
_WORKED_OUT = "worked out, as the template has no {% generation %}: transformers' own assistant mask would be empty"


class Mask(NamedTuple):
    trained: list[bool] | None
    reason: str


def mask_of(rendering: Rendering, tokens: Tokens, untrained_replies: set[int]) -> Mask:
    """`untrained_replies` has the indexes of the messages with a weight of 0."""
    if rendering.generation is not None and not untrained_replies:
        return Mask(_overlapping(tokens, rendering.generation), _FROM_MARKS)
    if rendering.replies is None:
        return Mask(None, rendering.why_unknown)
    if rendering.generation is not None:
        marked = _marked_for_training(rendering.generation, rendering.replies, untrained_replies)
        return Mask(_overlapping(tokens, marked), _FROM_MARKS)
    spans = [(reply.start, reply.end) for reply in rendering.replies if reply.message not in untrained_replies]
    trained = _overlapping(tokens, spans)
    for start, end in spans:
        for index in tokens_within(tokens, start, start + 1):
            # With no marker between them, a token can hold the end of a question and the start of its reply.
            if tokens.starts[index] < start and rendering.has_content(tokens.starts[index], start):
                trained[index] = False
        for index in tokens_within(tokens, end - 1, end):
            if tokens.ends[index] > end and rendering.has_content(end, tokens.ends[index]):
                trained[index] = False
    return Mask(trained, _WORKED_OUT)


def _marked_for_training(marked: list[Span], replies: list[Reply], untrained_replies: set[int]) -> list[Span]:
    """A mark does not say whose it is, and may hold more than its reply, such as a header or a newline."""
    kept = []
    for start, end in marked:
        owners = _replies_of(start, end, replies)
        trained = [reply for reply in owners if reply.message not in untrained_replies]
        if len(trained) == len(owners):
            kept.append((start, end))
        else:
            kept += [(max(start, reply.start), min(end, reply.end)) for reply in trained]
    return kept


def _replies_of(start: int, end: int, replies: list[Reply]) -> list[Reply]:
    """Those that the span overlaps, or else the nearest."""
    first = bisect_right(replies, start, key=lambda reply: reply.end)
    stop = bisect_left(replies, end, key=lambda reply: reply.start)
    if first < stop:
        return replies[first:stop]
    neighbours = replies[max(first - 1, 0) : first + 1]
    neighbours.sort(key=lambda reply: max(reply.start - end, start - reply.end))
    return neighbours[:1]


def _overlapping(tokens: Tokens, spans: list[Span]) -> list[bool]:
    """As in transformers, a token counts if any of it is in a span."""
    trained = [False] * len(tokens)
    for start, end in spans:
        if start < end:
            indexes = tokens_within(tokens, start, end)
            trained[indexes.start : indexes.stop] = [True] * len(indexes)
    return trained
