"""Which tokens a fine-tune on the replies learns."""

from typing import NamedTuple

from inspector.analysis.chat.render import Rendering
from inspector.analysis.compare.comparison import tokens_within
from inspector.engine.tokens import Tokens
from inspector.text.buffer import Span

_FROM_MARKS = "as the template's {% generation %} marks them"
_WORKED_OUT = "worked out, as the template has no {% generation %}: transformers' own assistant mask would be empty"


class Mask(NamedTuple):
    trained: list[bool] | None
    reason: str


def mask_of(rendering: Rendering, tokens: Tokens) -> Mask:
    if rendering.generation is not None:
        return Mask(_overlapping(tokens, rendering.generation), _FROM_MARKS)
    if rendering.replies is None:
        return Mask(None, rendering.why_unknown)
    spans = [(reply.start, reply.end) for reply in rendering.replies]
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


def _overlapping(tokens: Tokens, spans: list[Span]) -> list[bool]:
    """As in transformers, a token counts if any of it is in a span."""
    trained = [False] * len(tokens)
    for start, end in spans:
        if start < end:
            indexes = tokens_within(tokens, start, end)
            trained[indexes.start : indexes.stop] = [True] * len(indexes)
    return trained
