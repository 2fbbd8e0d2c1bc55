"""The statuses of the slots in sight, for as long as the whole audit is not there."""

from collections.abc import Callable, Sequence
from functools import partial

from inspector.analysis.vocab.audit import Status
from inspector.analysis.vocab.audit.auditor import Auditor
from inspector.engine.tokenizer import Tokenizer
from inspector.jobs import Worker
from inspector.ui.background import Background


class EarlyStatuses:
    def __init__(self, background: Background, on_change: Callable[[], None]) -> None:
        self._background = background
        self._on_change = on_change
        self._tokenizer: Tokenizer | None = None
        self._auditor: Worker[Auditor] | None = None
        self._wanted: Sequence[int] = ()
        self.statuses: dict[int, Status] = {}

    def follow(self, tokenizer: Tokenizer) -> None:
        if tokenizer is not self._tokenizer:
            self.stop()
            self._tokenizer = tokenizer
            self._auditor = Worker(partial(Auditor, tokenizer))

    def ask_for(self, ids: Sequence[int]) -> None:
        """In place of those that were asked for before."""
        self._wanted = ids
        if self._auditor and self._next_id() is not None and not self._background.is_running:
            self._background.start(partial(self._judge, self._auditor))

    def stop(self) -> None:
        self._background.cancel()
        if self._auditor:
            self._auditor.stop()
        self._tokenizer = None
        self._auditor = None
        self.statuses = {}

    def _next_id(self) -> int | None:
        return next((id for id in self._wanted if id not in self.statuses), None)

    async def _judge(self, auditor: Worker[Auditor]) -> None:
        # One at a time, so that a slot which has left the screen is not waited for.
        while (id := self._next_id()) is not None:
            self.statuses[id] = await auditor.start(Auditor.status, id)
            self._on_change()
