"""How a screen waits for a job (see `jobs.py`) while it goes on following the keyboard."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from textual.dom import DOMNode
from textual.worker import Worker as TextualTask

from inspector.errors import TokviewError
from inspector.jobs import Headway, Job

Result = TypeVar("Result")

_SECONDS_BETWEEN_LOOKS = 0.2


class Background:
    """A place for one async task. A newer task replaces a stale one, and so cancels any job that it was awaiting.

    The task ends with its owner. A TokviewError goes to `on_error`; any other error is a bug, and stops the app.
    """

    def __init__(self, owner: DOMNode, on_error: Callable[[TokviewError], None]) -> None:
        self._owner = owner
        self._on_error = on_error
        self._task: TextualTask[None] | None = None

    @property
    def is_running(self) -> bool:
        return self._task is not None and not self._task.is_finished

    def start(self, work: Callable[[], Awaitable[None]]) -> None:
        self.cancel()
        # Without a description Textual takes the work's `repr`, which may quote megabytes of text.
        self._task = self._owner.run_worker(partial(self._guarded, work), description="background task")

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

    async def _guarded(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except TokviewError as error:
            self._on_error(error)


async def watched(job: Job[Result], show: Callable[[Headway], None]) -> Result:
    """Await a job, and show its headway a few times a second."""
    waiting = asyncio.wrap_future(job)
    try:
        while not waiting.done():
            if job.headway:
                show(job.headway)
            await asyncio.wait([waiting], timeout=_SECONDS_BETWEEN_LOOKS)
        return waiting.result()
    finally:
        waiting.cancel()
