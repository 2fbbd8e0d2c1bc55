"""The app under Textual's pilot."""

from contextlib import asynccontextmanager

from inspector.ui.app import Tokview
from inspector.ui.families import AuditState
from inspector.ui.navigation import ScreenName
from inspector.ui.session import Session
from tests.support import sources


def app_with(text=None, families=("qwen3", "gpt2"), screen="compare"):
    session = Session(text)
    for name in families:
        session.add(str(name), sources.load(name))
    return Tokview(session, ScreenName(screen))


async def settled(pilot):
    """Until audits, counts and other background work are done and drawn."""
    while True:
        await pilot.pause()
        was_busy = is_busy(pilot.app)
        await pilot.pause(0.02 if was_busy else None)
        if not was_busy and not is_busy(pilot.app):
            return


def is_busy(app):
    is_auditing = any(family.audit_state is AuditState.PENDING for family in app.session.families)
    return is_auditing or not all(worker.is_finished for worker in app.workers)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await settled(self.pilot)

    @property
    def text(self):
        return self.app.session.buffer.text()

    @property
    def copied(self):
        return self.app.clipboards.last_copied

    @property
    def shown(self):
        """What the current screen's widgets hold."""
        return "\n".join(w.plain_text for w in self.app.screen.query("Lines, Report") if w.display)

    @property
    def notices(self):
        return "\n".join(notice.message for notice in self.app._notifications)


@asynccontextmanager
async def running(text=None, families=("qwen3", "gpt2"), screen="compare", size=(120, 36)):
    async with app_with(text, families, screen).run_test(size=size, notifications=True) as pilot:
        await settled(pilot)
        yield Driver(pilot)
