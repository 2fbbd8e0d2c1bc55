"""Joins the batch form of each stage into one function from texts to records."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from inspector.engine.batch.models import batch_model_for
from inspector.engine.batch.pieces import Pieces, Run, run_filled, run_in_slices
from inspector.engine.batch.ragged import Ragged
from inspector.engine.batch.stages.added import BatchAddedTokens
from inspector.engine.batch.stages.rewrite import BatchRewriter
from inspector.engine.batch.stages.split import BatchSplitter, batch_splitter_for
from inspector.engine.batch.stages.suspects import batch_rewriter_for
from inspector.engine.models import Encoder
from inspector.engine.pipeline import Stages
from inspector.engine.spec import Specials
from inspector.engine.stages.added import AddedTokens
from inspector.engine.stages.rewrite import Rewriter
from inspector.engine.stages.split import Splitter
from inspector.engine.stages.stage import Position, Stage


class BatchPipeline:
    def __init__(self, stages: Stages, encoder: Encoder) -> None:
        self._stages = stages
        self._from_splits = _joined(stages.splits, batch_model_for(encoder))
        self._runs: dict[Specials, Run] = {}

    def records(self, texts: Sequence[str], specials: Specials, continued: Sequence[bool]) -> Ragged:
        """A row for each text."""
        if specials not in self._runs:
            run = _joined(self._stages.before_splits(specials), self._from_splits)
            self._runs[specials] = partial(run_in_slices, run)
        positions = np.full(len(texts), self._stages.opening, np.uint8)
        positions[np.flatnonzero(continued)] = Position.MIDDLE
        data = Ragged.from_bytes(list(map(str.encode, texts)))
        return run_filled(self._runs[specials], Pieces(data, positions))


def _joined(stages: Sequence[Stage], rest: Run) -> Run:
    for stage in reversed(stages):
        rest = partial(_batch_form(stage).run, rest=rest)
    return rest


def _batch_form(stage: Stage) -> BatchAddedTokens | BatchSplitter | BatchRewriter:
    if isinstance(stage, AddedTokens):
        return BatchAddedTokens(stage)
    if isinstance(stage, Splitter):
        return batch_splitter_for(stage.step)
    assert isinstance(stage, Rewriter)
    return batch_rewriter_for(stage)
