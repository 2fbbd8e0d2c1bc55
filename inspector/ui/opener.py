"""Opens and audits families while the app goes on following the keyboard."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from inspector.analysis.compare.flags import Flagger
from inspector.catalog.loader import load_tokenizer
from inspector.errors import TokviewError
from inspector.ui.background import audit_elsewhere, in_thread
from inspector.ui.session import OpenFamily

if TYPE_CHECKING:
    from inspector.ui.app import Tokview

_BAR_CELLS = 5
_PROGRESS_SECONDS = 0.2


def _progress_text(done: int, total: int | None) -> str:
    return (
        f"↓ {'█' * (_BAR_CELLS * done // total):░<{_BAR_CELLS}} {done / total:.0%}"
        if total
        else f"↓ {done / 1e6:.1f} MB"
    )


class Opener:
    def __init__(self, app: Tokview) -> None:
        self._app, self._session = app, app.session

    def open(self, name: str, *, is_picked: bool = True) -> None:
        """Only what was picked in the app is remembered for next time."""
        if name not in self._session.loading:
            self._session.loading[name] = "opening…"
            self._app.run_worker(self._load(name, is_picked))

    async def _load(self, name: str, is_picked: bool) -> None:
        app, session = self._app, self._session

        def progress(file: str, done: int, total: int | None) -> None:
            session.loading[name] = _progress_text(done, total)

        load = partial(load_tokenizer, name, session.rules, progress)
        ticker = app.set_interval(_PROGRESS_SECONDS, app.update)
        try:
            tokenizer = await in_thread(load)
            if not session.find(name):
                session.add(name, tokenizer)
            app.show_notices()
        except TokviewError as error:
            app.complain(error)
        ticker.stop()
        del session.loading[name]
        self.families_changed(is_picked=is_picked)

    def families_changed(self, *, is_picked: bool = True) -> None:
        if is_picked:
            self._app.remember(families=[family.reference for family in self._session.families if family.reference])
        self.audit_new_families()
        self._app.update()

    def audit_new_families(self) -> None:
        for family in self._session.families:
            if not family.is_being_audited:
                family.is_being_audited = True
                self._app.run_worker(self._audit(family))

    async def _audit(self, family: OpenFamily) -> None:
        tokenizer = family.tokenizer
        try:
            family.flagger = await in_thread(lambda: Flagger(tokenizer, audit_elsewhere(tokenizer.spec)))
        except (TokviewError, OSError) as error:
            self._app.complain(TokviewError(f"{family.name}: {error}"))
        self._app.update()
