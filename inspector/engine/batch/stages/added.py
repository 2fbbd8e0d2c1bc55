"""Added tokens, for many pieces. The plain stage finds them."""

import numpy as np

from inspector.engine.batch.characters import Characters
from inspector.engine.batch.pieces import OPEN, Pieces, Run, run_open, texts_of
from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.stages.added import AddedTokens
from inspector.engine.stages.stage import Position


class BatchAddedTokens:
    def __init__(self, stage: AddedTokens) -> None:
        self._stage = stage

    def run(self, pieces: Pieces, rest: Run) -> Ragged:
        data = pieces.data
        openings = self._stage.openings(str(data.values.data, "utf-8"))
        if not openings:
            return rest(pieces)
        characters = Characters.of(data)
        suspects = np.unique(characters.codes.rows_holding(np.array(openings)))
        # A piece is one open part, unless it holds a token.
        whole = np.stack([np.full(len(data), OPEN), characters.codes.lengths], axis=1)
        parts = Ragged(whole, np.arange(len(data) + 1)).with_rows(suspects, self._parts(data.take(suspects)))

        ids, lengths = parts.values.T
        positions = np.full(len(ids), Position.PIECE_START, np.uint8)
        positions[parts.starts] = pieces.positions
        cut = Ragged(data.values, characters.in_bytes(edges_of(lengths)))
        return run_open(rest, Pieces(cut, positions), ids).grouped(parts.edges)

    def _parts(self, pieces: Ragged) -> Ragged:
        """A row for each piece, with the id and the number of characters of each of its parts."""
        numbers: list[int] = []
        counts = []
        for text in texts_of(pieces):
            for id, start, end in self._stage.parts(text):
                numbers += OPEN if id is None else id, end - start
            counts.append(len(numbers) // 2)
        values: Array = np.array(numbers).reshape(-1, 2)
        return Ragged(values, np.array([0, *counts]))
