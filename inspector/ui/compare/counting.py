"""Counts the text that is not on screen, as a job."""

import asyncio
from collections.abc import Callable
from functools import partial

from inspector.analysis.compare.blocks import Block
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.live import LiveComparison, count_passage
from inspector.jobs import Worker
from inspector.ui.background import Background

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
        self._worker = Worker(partial(Lineup, lineup.tokenizers, lineup.specials, lineup.add_special, lineup.flaggers))
        self._awaited: Block | None = None
        self._idle_timer: asyncio.TimerHandle | None = None

    def go_on(self) -> None:
        if self._live.uncounted_bytes < _COUNTED_AT_ONCE_BYTES:
            self._live.count_here()
        elif not self._background.is_running:
            self._background.start(self._count)

    def count_at_cursor(self) -> None:
        """A long block there comes first. Each edit to it makes the work stale, so that waits for a pause."""
        block = self._live.stretch_at(self._cursor())
        if block is not self._awaited or not self._background.is_running:
            self._awaited = block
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
        while errand := self._live.errand(self._cursor()):
            self._awaited = errand.block
            counted = await self._worker.start(count_passage, errand.passage)
            self._live.take(errand, counted)
            self._on_counted()
        self._idle_timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._worker.stop)
