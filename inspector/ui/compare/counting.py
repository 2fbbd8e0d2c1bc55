"""Counts the text that is not on screen, as a job."""

import asyncio
from collections.abc import Callable
from functools import partial

from inspector import jobs
from inspector.analysis.compare.blocks import Block
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.live import Errand, LiveComparison, count_passage
from inspector.ui.background import Background, watched

# So little is counted between two keys, sooner than a job could start.
_COUNTED_AT_ONCE_BYTES = 4000
_TYPING_PAUSE_SECONDS = 0.2
# The worker holds a second copy of every family, so it is let go when it has had nothing to do for this long.
_IDLE_SECONDS = 10


class Counting:
    """It serves one live comparison. `on_counted` is called whenever more of the text has been counted."""

    def __init__(
        self, live: LiveComparison, background: Background, cursor: Callable[[], int], on_counted: Callable[[], None]
    ) -> None:
        self._live = live
        self._background = background
        self._cursor = cursor
        self._on_counted = on_counted
        lineup = live.lineup
        self._worker = jobs.Worker(
            partial(Lineup, lineup.tokenizers, lineup.specials, lineup.add_special, lineup.flaggers)
        )
        # An offset that a search is waiting for.
        self.sought: int | None = None
        # How far the job is with a long block.
        self.headway: jobs.Headway | None = None
        self._errand: Errand | None = None
        # The block that is being counted, or will be after the pause.
        self._awaited: Block | None = None
        self._idle_timer: asyncio.TimerHandle | None = None

    def go_on(self) -> None:
        if self._live.uncounted_bytes < _COUNTED_AT_ONCE_BYTES:
            self._live.count_here()
        elif not self._background.is_running:
            self._background.start(self._count)

    def count_at_cursor(self) -> None:
        """A long block there comes first. Each edit to it makes the work stale, so that waits for a pause."""
        cursor = self._cursor()
        block = self._live.stretch_at(cursor)
        is_new = self._live.is_slow_at(cursor) and block is not self._awaited
        if is_new or not self._background.is_running:
            self._awaited = block
            self._errand = None
            self.headway = None
            self._background.start(partial(self._count, delay=_TYPING_PAUSE_SECONDS))

    def stop(self) -> None:
        self._background.cancel()
        self._worker.stop()

    async def _count(self, delay: float = 0) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        await asyncio.sleep(delay)
        if self._live.is_counted:
            # Painting has counted all that was left.
            self._on_counted()
        while errand := self._live.errand(self._wanted()):
            self._errand = errand
            self._awaited = errand.block
            job = self._worker.start(count_passage, errand.passage, jobs.report)
            counted = await watched(job, self._show_headway)
            self._errand = None
            self.headway = None
            self._live.take(errand, list(counted))
            self._on_counted()
        self._idle_timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._worker.stop)

    def _wanted(self) -> int:
        cursor = self._cursor()
        if self._live.is_slow_at(cursor):
            return cursor
        return self.sought or 0

    def _show_headway(self, headway: jobs.Headway) -> None:
        if self._errand and self._live.is_stale(self._errand):
            # It could run on for a minute, for nothing.
            self._errand = None
            self.headway = None
            self._background.start(self._count)
        elif headway != self.headway:
            self.headway = headway
            self._on_counted()
