"""The app: it moves between screens, holds the toggles, and turns errors into notices."""

import asyncio
import gc
import importlib
import signal
import sys
from collections.abc import Iterable
from functools import partial
from time import monotonic
from typing import Any, ClassVar, get_args

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from inspector.display.escape import safe
from inspector.display.palette import DARK, LIGHT
from inspector.engine.spec import Specials
from inspector.errors import TokviewError
from inspector.ui.compare.screen import CompareScreen
from inspector.ui.navigation import SCREENS
from inspector.ui.opener import Opener
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.settings import remember
from inspector.ui.themes import theme_of

_SPECIALS = get_args(Specials)
_NOTICE_SECONDS = 12
_SECOND_PRESS_SECONDS = 2
_RESTARTS = 20
_MODULES = {"compare": "compare.screen", "vocabulary": "vocab.screen", "learn": "learn.tour"}
_MODULES |= {"train": "learn.train", "dial": "learn.dial"}
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


class Tokview(App[None]):
    TITLE = "tokview"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1", "help", tooltip="Help"),
        Binding("f2", "choose_screen", tooltip="Go to another screen"),
        *(
            Binding(info.key, f"go('{name}')", tooltip=f"{info.title}: {info.purpose}")
            for name, info in SCREENS.items()
        ),
        Binding("ctrl+o", "pick_families", tooltip="Add, remove and reorder families"),
        Binding("ctrl+s", "cycle_specials", tooltip="Added tokens in the text: parse, text or ordinary"),
        Binding("ctrl+e", "flip('add_special')", tooltip="Add BOS and EOS, or stop"),
        Binding("ctrl+p", "command_palette", tooltip="Every action by name, themes too", priority=True),
        Binding("ctrl+q", "quit", tooltip="Quit", priority=True),
    ]

    def __init__(self, session: Session, first_screen: str = "compare") -> None:
        super().__init__()
        self.session, self._first_screen = session, first_screen
        self.opener = Opener(self)
        self.tools: dict[str, ToolScreen] = {}
        self._last_interrupt = -_SECOND_PRESS_SECONDS - 1.0
        for palette in (DARK, LIGHT):
            self.register_theme(theme_of(palette))
        self.theme = theme_of(session.palette).name

    def tool(self, name: str) -> Any:
        if name not in self.tools:
            module = importlib.import_module(f"inspector.ui.{_MODULES.get(name, name)}")
            screen = self.tools[name] = getattr(module, f"{name.title()}Screen")(self.session)
            self.add_mode(name, lambda: screen)
        return self.tools[name]

    async def on_mount(self) -> None:
        if sys.platform != "win32" and not self.is_headless:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
        await self.action_go(self._first_screen)
        self.set_timer(0.2, self._finish_starting)

    def show_notices(self) -> None:
        while self.session.notices:
            self.notify(safe(self.session.notices.pop()), severity="warning", markup=False, timeout=_NOTICE_SECONDS)

    def _finish_starting(self) -> None:
        self.show_notices()
        while self.session.wanted:
            self.opener.open(self.session.wanted.pop(0), is_picked=False)
        self.opener.audit_new_families()
        if not self.is_headless:
            gc.freeze()
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        try:
            return await super().run_action(*arguments, **options)
        except TokviewError as error:
            self.complain(error)
            return True

    def panic(self, *renderables: object) -> None:
        """Textual gives up when the terminal sends a byte that is not UTF-8; `run_app` then starts again."""
        self.exit(return_code=1)

    def complain(self, error: Exception) -> None:
        self.notify(safe(str(error)), severity="error", markup=False, timeout=8)

    def update(self) -> None:
        """The session has changed."""
        for screen in self.screen_stack:
            if callable(update := getattr(screen, "update", None)):
                update()

    async def action_go(self, name: str) -> None:
        self.tool(name)
        await self.switch_mode(name)

    def explain(self, text: str, offset: int) -> None:
        self.tool("explain").open_on(text, offset, came_from=self.current_mode)
        self.call_later(self.action_go, "explain")

    async def compare(self, text: str) -> None:
        await self.action_go("compare")
        screen: CompareScreen = self.tool("compare")
        screen.show_text(text)

    def action_choose_screen(self) -> None:
        from inspector.ui.dialogs.prompts import choose

        keys = {name: info.key.upper().replace("ESCAPE", "Esc") for name, info in SCREENS.items()}
        choices = {name: f"{keys[name]:<4} {info.title:<11} {info.purpose}" for name, info in SCREENS.items()}
        choose(self, "Screens", choices, partial(self.call_later, self.action_go), self.current_mode)

    def action_pick_families(self) -> None:
        from inspector.ui.dialogs.picker import Picker

        self.push_screen(Picker(self))

    def action_help(self) -> None:
        from inspector.ui.commands import key_sections
        from inspector.ui.dialogs.help import Help

        self.push_screen(Help(key_sections(self), self.session.palette))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        from inspector.ui.commands import palette_commands

        return palette_commands(self)

    def action_cycle_specials(self) -> None:
        self.session.specials = _SPECIALS[(_SPECIALS.index(self.session.specials) + 1) % len(_SPECIALS)]
        self.update()

    def action_flip(self, switch: str) -> None:
        """Turn one of the session's switches over."""
        setattr(self.session, switch, not getattr(self.session, switch))
        if switch == "is_dark":
            self.theme = theme_of(self.session.palette).name
            self.remember(theme=self.session.palette.name)
        self.update()

    def remember(self, **settings: object) -> None:
        try:
            remember(**settings)
        except OSError as error:
            self.notify(f"This choice cannot be remembered: {error.strerror}.", severity="warning", markup=False)

    def action_help_quit(self) -> None:
        """Ctrl+C also copies, so one stray press must not lose the text."""
        if monotonic() - self._last_interrupt < _SECOND_PRESS_SECONDS:
            self.exit()
        self._last_interrupt = monotonic()
        self.notify("Press Ctrl+C again, or Ctrl+Q, to quit.", timeout=_SECOND_PRESS_SECONDS)

    def copy_to_clipboard(self, text: str) -> None:
        from inspector.ui.files import copy_with_system

        if copy_with_system(text):
            self._clipboard = text
            self.notify("Copied.")
        else:
            super().copy_to_clipboard(text)
            self.notify("Sent to the terminal, which copies it if it supports OSC 52.")


def run_app(session: Session, screen: str = "compare") -> int:
    """Textual cannot carry on after an unforeseen error, so the app is started again on the same text."""
    for _ in range(_RESTARTS):
        app = Tokview(session, screen)
        app.run()
        if not app.return_code:
            return 0
        screen = "compare"
        session.buffer.listeners.clear()
        session.loading.clear()
        session.notices.append("tokview hit an error and restarted. Your text is as you left it.")
        for family in session.families:
            family.is_being_audited = family.flagger is not None
    return 2
