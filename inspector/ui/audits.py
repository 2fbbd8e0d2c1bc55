"""Gets each open family its audit and any stored scores, which the flags and the Vocabulary screen need."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from textual.app import App

from inspector import jobs
from inspector.analysis.vocab.audit import Audit, audit_of, stored_audit
from inspector.analysis.vocab.training import stored_scores
from inspector.errors import TokviewError
from inspector.ui.background import Background, watched
from inspector.ui.families import AuditState, OpenFamily
from inspector.ui.notices import complain


class Audits:
    def __init__(self, app: App[Any], on_change: Callable[[], None]) -> None:
        self._app = app
        self._on_change = on_change
        self._tasks: dict[OpenFamily, Background] = {}
        # One at a time leaves a core for typing.
        self._turn = asyncio.Lock()

    def follow(self, families: list[OpenFamily]) -> None:
        """Audit the families that are new, and stop for those that were closed."""
        for family in list(self._tasks):
            if family not in families:
                self._tasks.pop(family).cancel()
        for family in families:
            if family.audit_state is AuditState.PENDING and family not in self._tasks:
                self._tasks[family] = Background(self._app, partial(self._report_failure, family))
                self._tasks[family].start(partial(self._audit, family))

    async def _audit(self, family: OpenFamily) -> None:
        try:
            family.scores = family.scores or stored_scores(family.tokenizer)
            audit = stored_audit(family.tokenizer.spec) or await self._worked_out(family)
            family.use_audit(audit)
        except Exception as error:
            # After a bug the app may be opened again, and must not meet the same one.
            family.audit_failure = str(error)
            raise
        self._on_change()

    async def _worked_out(self, family: OpenFamily) -> Audit:
        family.audit_progress = 0
        self._on_change()
        async with self._turn:
            job = jobs.start(audit_of, family.tokenizer, jobs.report)
            return await watched(job, partial(self._show_headway, family))

    def _show_headway(self, family: OpenFamily, headway: jobs.Headway) -> None:
        family.audit_progress = headway.share
        self._on_change()

    def _report_failure(self, family: OpenFamily, _error: TokviewError) -> None:
        complain(self._app, family.why_no_audit)
        self._on_change()
