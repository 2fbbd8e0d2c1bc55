"""Counts a folder or a data set as a job, and keeps what has come so far."""

from collections.abc import Callable, Iterator
from functools import partial

from inspector import jobs
from inspector.analysis.data.ledger import Ledger
from inspector.analysis.data.sets.summary import DataSummary
from inspector.analysis.data.steps import Step, next_step
from inspector.errors import TokviewError
from inspector.ui.background import Background


class Filling:
    def __init__(self, summary: DataSummary, background: Background, on_step: Callable[[], None]) -> None:
        self.summary = summary
        self.ledger = Ledger(len(summary.names))
        # The totals by folder, once a folder has been counted.
        self.folders: Ledger | None = None
        self.share = 0.0
        self.is_running = False
        # Why the figures are not those of the whole. Empty if they are, or will be.
        self.why_unfinished = ""
        self._background = background
        self._on_step = on_step

    def start(self, steps: Callable[[], Iterator[Step]]) -> None:
        self.is_running = True
        self._background.start(partial(self._follow, steps))

    def stop(self) -> None:
        if self.is_running:
            self._background.cancel()
            self.is_running = False
            self.why_unfinished = f"stopped at {self.share:.0%}"

    async def _follow(self, steps: Callable[[], Iterator[Step]]) -> None:
        # The worker holds the steps, and each job takes the next.
        worker = jobs.Worker(steps)
        try:
            while step := await worker.start(next_step):
                self.ledger.add(step.packed)
                if step.folders:
                    self.folders = Ledger(len(step.summary.names))
                    self.folders.add(step.folders)
                self.summary = step.summary
                self.share = step.share
                self._on_step()
        except TokviewError as error:
            self.why_unfinished = str(error)
        finally:
            worker.stop()
        self.is_running = False
        self._on_step()
