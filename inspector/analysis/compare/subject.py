"""What a place in a text is part of: the whole of any disagreement there, and the stage at which that arises."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.parity.stages import first_stage_between
from inspector.engine.spec import Specials
from inspector.text.buffer import Span

# A little context decides the stage, and keeps finding it quick enough for every key.
_CONTEXT_BEFORE = 120
_LEAST_CONTEXT_BEFORE = 8
_LONGEST_STRETCH = 120
_CONTEXT_AFTER = 24
_first_stage = lru_cache(maxsize=64)(first_stage_between)


class Subject(NamedTuple):
    """Its spans count from the start of the block."""

    block: Comparison
    lit: Span
    # What is lit, and the whole of each disagreement that it touches.
    span: Span
    # The indexes of those among the block's disagreements.
    disagreements: range


def subject_at(block: Comparison, lit: Span) -> Subject:
    start, end = lit
    spans = block.disagreements
    touched = range(bisect_right(spans, start, key=itemgetter(1)), bisect_left(spans, end, key=itemgetter(0)))
    if touched:
        start = min(start, spans[touched[0]][0])
        end = max(end, spans[touched[-1]][1])
    return Subject(block, lit, (start, end), touched)


def first_stage_that_differs(block: Comparison, disagreement: Span, specials: Specials) -> str:
    start, end = disagreement
    data = block.data
    # The context goes back to the start of a line, if there is one at a fitting distance.
    latest_start = max(start - _LEAST_CONTEXT_BEFORE, 0)
    line_start = data.rfind(b"\n", 0, latest_start) + 1
    context_start = max(start - _CONTEXT_BEFORE, line_start)
    size = min(end - start, _LONGEST_STRETCH)
    before = data[context_start:start].decode(errors="ignore")
    rest = data[start : start + size + _CONTEXT_AFTER].decode(errors="ignore")
    offset = len(before.encode())
    return _first_stage(tuple(block.tokenizers), before + rest, offset, offset + size, specials)
