"""The app under Textual's pilot."""

from contextlib import asynccontextmanager

from inspector.ui.app import Tokview
from inspector.ui.session import Session
from tests.support import sources


def app_with(text=None, families=("qwen3", "gpt2"), screen="compare"):
    session = Session(text)
    for name in families:
        session.add(str(name), sources.load(name))
    return Tokview(session, screen)


async def settled(pilot):
    """Until audits, counts and other background work are done and drawn."""
    await pilot.pause()
    while not all(family.is_being_audited for family in pilot.app.session.families) or any(
        not w.is_finished for w in pilot.app.workers
    ):
        await pilot.pause(0.02)
    await pilot.pause()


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
