"""The app: it moves between screens, opens families and holds the toggles."""

import asyncio
import gc
import signal
import sys
from collections.abc import Iterable
from functools import cached_property, partial
from time import monotonic
from typing import TYPE_CHECKING, Any, ClassVar, get_args

from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from inspector.display.depths import app_palette
from inspector.engine.spec import Specials
from inspector.errors import TokviewError
from inspector.ui.background import Background
from inspector.ui.choices import next_of
from inspector.ui.clipboard import ClipboardApp
from inspector.ui.first_picture import EagerApp
from inspector.ui.key_order import OrderlyApp
from inspector.ui.messages import (
    FamiliesChanged,
    FamilyPicked,
    FileSent,
    QuitAsked,
    ScreenChosen,
    SessionChanged,
    TextSent,
)
from inspector.ui.navigation import SCREENS, ScreenName
from inspector.ui.notices import complain, tell, warn
from inspector.ui.screen import ToolScreen
from inspector.ui.screens import new_screen
from inspector.ui.session import Session
from inspector.ui.settings import remember
from inspector.ui.sturdy import SturdyApp
from inspector.ui.themes import theme_of

if TYPE_CHECKING:
    from inspector.ui.audits import Audits

_SECOND_PRESS_SECONDS = 2
# What is not needed for the first picture waits this long.
_STARTING_SECONDS = 0.2
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


def _screen_bindings() -> list[Binding]:
    return [
        Binding(info.key, f"go('{name}')", tooltip=f"{info.title}: {info.purpose}") for name, info in SCREENS.items()
    ]


class Tokview(SturdyApp, EagerApp, OrderlyApp, ClipboardApp):
    TITLE = "tokview"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1,alt+h", "help", tooltip="Help"),
        Binding("alt+m,f2", "choose_screen", tooltip="Go to another screen"),
        *_screen_bindings(),
        Binding("ctrl+o", "pick_families", tooltip="Add, remove and reorder families"),
        Binding("alt+w", "get_main_models", tooltip="Download and open GPT, DeepSeek, Gemma and Llama"),
        Binding("alt+s", "cycle_specials", tooltip="Added tokens in the text: parse, text or ordinary"),
        Binding("alt+e", "toggle_add_special", tooltip="Add BOS and EOS, or stop"),
        Binding("ctrl+p", "command_palette", tooltip="Every action by name, themes too", priority=True),
        Binding("ctrl+q", "quit", tooltip="Quit", priority=True),
    ]

    def __init__(self, session: Session, first_screen: ScreenName = ScreenName.COMPARE) -> None:
        # Otherwise Textual would first mount and style a blank screen.
        self.DEFAULT_MODE = first_screen  # type: ignore[misc]
        super().__init__()
        self.session = session
        self._tools: dict[ScreenName, ToolScreen] = {}
        self._second_press_until = 0.0
        for is_dark in (True, False):
            self.register_theme(theme_of(app_palette(is_dark=is_dark)))
        self.theme = theme_of(session.palette).name
        self.stylesheet.set_variables(self.get_css_variables())
        self._has_first_theme = True

    # Starting and ending

    def on_load(self) -> None:
        self._tool(ScreenName(self.DEFAULT_MODE))

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse every style again for the first theme, which they were parsed with."""
        if not self._has_first_theme:
            super().refresh_css(animate)

    def clear_selection(self) -> None:
        """A field calls this as it is mounted. From Python 3.12 on, that is before the first screen is on the stack."""
        if self.screen_stack:
            super().clear_selection()

    def on_mount(self) -> None:
        if sys.platform != "win32" and not self.is_headless:
            loop = asyncio.get_running_loop()
            loop.add_signal_handler(signal.SIGINT, self.call_later, self._quit_unless_edited)
            # After these nobody may be there to answer a question.
            for number in (signal.SIGTERM, signal.SIGHUP):
                loop.add_signal_handler(number, self.exit)
        self.set_timer(_STARTING_SECONDS, self._finish_starting)

    def _finish_starting(self) -> None:
        while self.session.wanted:
            self._open(self.session.wanted.pop(0), is_picked=False)
        self.post_message(FamiliesChanged(is_picked=False))
        if not self.is_headless:
            gc.freeze()
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

    async def action_quit(self) -> None:
        """An edit or a Ctrl+S from just before may still be on its way, so this takes the same way, behind it."""
        first_to_hear = self.focused or self.screen
        first_to_hear.post_message(QuitAsked())

    def on_quit_asked(self) -> None:
        self._quit_unless_edited()

    def _quit_unless_edited(self) -> None:
        edited = self.session.texts.unsaved_work()
        if not edited:
            self.exit()
            return
        from inspector.ui.dialogs.basic import Question
        from inspector.ui.filing import settle_edits

        if not isinstance(self.screen, Question):
            settle_edits(self, edited, then=self.exit)

    def action_help_quit(self) -> None:
        """Ctrl+C also copies, so one stray press must not lose the text."""
        if monotonic() < self._second_press_until:
            self.call_later(self._quit_unless_edited)
            return
        self._second_press_until = monotonic() + _SECOND_PRESS_SECONDS
        self.notify("Press Ctrl+C again, or Ctrl+Q, to quit.", timeout=_SECOND_PRESS_SECONDS)

    # Screens

    @property
    def _current(self) -> ToolScreen:
        """Also while a dialog is open over it."""
        return self._tools[ScreenName(self.current_mode)]

    def _tool(self, name: ScreenName) -> ToolScreen:
        if name not in self._tools:
            screen = new_screen(name, self.session)
            self._tools[name] = screen
            self.add_mode(name, lambda: screen)
        return self._tools[name]

    def _update_screens(self) -> None:
        for screen in self.screen_stack:
            screen.post_message(SessionChanged())

    async def action_go(self, name: str) -> None:
        brings_text = name == ScreenName.EXPLAIN and self._brings_text_to_explain()
        await self._show(ScreenName(name))
        if brings_text:
            # As Ctrl+G there: Compare sends the piece at its cursor.
            self.call_later(self.run_action, "explain", self._tools[ScreenName.COMPARE])

    def _brings_text_to_explain(self) -> bool:
        session = self.session
        has_text = not session.shows_sample and len(session.buffer) > 0
        if not has_text or not session.families or ScreenName.COMPARE not in self._tools:
            return False
        return self.current_mode != ScreenName.EXPLAIN and not session.texts.has_users_work(ScreenName.EXPLAIN)

    async def _show(self, name: ScreenName) -> None:
        await self.switch_mode(self._tool(name).NAME)

    async def on_screen_chosen(self, event: ScreenChosen) -> None:
        await self._show(event.name)

    async def on_text_sent(self, event: TextSent) -> None:
        try:
            self._tool(event.destination).receive(event.text, event.offset, sender=self._current.NAME)
        except TokviewError as error:
            complain(self, error)
            return
        await self._show(event.destination)

    async def on_file_sent(self, event: FileSent) -> None:
        await self._show(ScreenName.COMPARE)
        self._current.call_after_refresh(self._current.open_path, event.path)

    def action_choose_screen(self) -> None:
        from inspector.ui.dialogs.prompts import choose

        choices = {}
        for name, info in SCREENS.items():
            choices[name] = f"{info.key_name:<5} {info.title:<11} {info.purpose}"
        choose(self, "Screens", choices, partial(self.call_later, self.action_go), self._current.NAME)

    def action_help(self) -> None:
        from inspector.ui.commands import key_sections
        from inspector.ui.dialogs.help import Help

        self.push_screen(Help(key_sections(self, self._current), self.session.palette))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        from inspector.ui.commands import palette_commands

        return palette_commands(self, self._current)

    # Families

    def action_pick_families(self) -> None:
        from inspector.ui.dialogs.picker import Picker

        self.push_screen(Picker(self.session))

    def action_get_main_models(self) -> None:
        from inspector.ui.main_models.dialog import MainModelsDialog

        self.push_screen(MainModelsDialog(self.session))

    def on_family_picked(self, event: FamilyPicked) -> None:
        self._open(event.name, is_picked=True)

    def _open(self, name: str, *, is_picked: bool) -> None:
        from inspector.ui.opener import open_family

        async def open_and_tell() -> None:
            await open_family(self.session, name, self._update_screens)
            self.post_message(FamiliesChanged(is_picked))

        if name not in self.session.loading:
            self.session.loading[name] = "opening…"
            self._update_screens()
            Background(self, partial(complain, self)).start(open_and_tell)

    @cached_property
    def _audits(self) -> "Audits":
        from inspector.ui.audits import Audits

        return Audits(self, self._update_screens)

    def on_families_changed(self, event: FamiliesChanged) -> None:
        families = self.session.families
        if event.is_picked:
            self._remember(families=[family.reference for family in families if family.reference])
        while self.session.notices:
            warn(self, self.session.notices.pop())
        while self.session.tips:
            tell(self, self.session.tips.pop())
        self._audits.follow(families)
        self._update_screens()

    # Toggles

    def action_cycle_specials(self) -> None:
        self.session.specials = next_of(get_args(Specials), self.session.specials)
        self._update_screens()

    def action_toggle_add_special(self) -> None:
        self.session.add_special = not self.session.add_special
        self._update_screens()

    def action_toggle_escaped(self) -> None:
        self.session.escaped = not self.session.escaped
        self._update_screens()

    def action_toggle_bars(self) -> None:
        self.session.bars = not self.session.bars
        self._update_screens()

    def action_toggle_dark(self) -> None:
        self.session.is_dark = not self.session.is_dark
        self._has_first_theme = False
        self.theme = theme_of(self.session.palette).name
        self._remember(theme=self.session.palette.name)
        self._update_screens()

    def _remember(self, **settings: object) -> None:
        try:
            remember(**settings)
        except OSError as error:
            warn(self, f"This choice cannot be remembered: {error.strerror}.")
