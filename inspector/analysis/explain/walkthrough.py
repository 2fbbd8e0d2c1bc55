"""A whole text explained: what it costs, and a trace of each different piece."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.analysis.compare.costs import Cost, cost_of
from inspector.analysis.explain.trace import Explanation, Trace, trace_piece
from inspector.engine.pieces import Piece

_PIECES_TRACED = 200
_BYTES_TRACED = 10_000


class Walkthrough(NamedTuple):
    explanation: Explanation
    ids: Sequence[int]
    cost: Cost
    traces: list[Trace]
    # How many more different pieces there are.
    left_out: int


def walk_through(explanation: Explanation, *, add_special: bool) -> Walkthrough:
    tokenizer = explanation.tokenizer
    text = explanation.text
    distinct = _first_of_each(explanation.pieces)
    traces = [trace_piece(tokenizer, piece) for piece in _first_few(distinct)]
    tokens = tokenizer.tokenize(text, specials=explanation.specials, add_special=add_special)
    cost = cost_of(tokenizer, text.encode(), tokens.records)
    left_out = len(distinct) - len(traces)
    return Walkthrough(explanation, tokens.ids, cost, traces, left_out)


def _first_of_each(pieces: list[Piece]) -> list[Piece]:
    firsts: dict[tuple[str, int | None], Piece] = {}
    for piece in pieces:
        firsts.setdefault((piece.text, piece.added_id), piece)
    return list(firsts.values())


def _first_few(pieces: list[Piece]) -> list[Piece]:
    """A trace has about a row for each byte, so of long pieces there are fewer."""
    chosen = []
    size = 0
    for piece in pieces[:_PIECES_TRACED]:
        chosen.append(piece)
        size += piece.end - piece.start
        if size >= _BYTES_TRACED:
            break
    return chosen
