"""The app: it moves between screens, opens families, and turns errors into notices."""

import asyncio
import gc
import importlib
import signal
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, ClassVar, get_args

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from inspector.catalog.loader import load_tokenizer
from inspector.display.escape import safe
from inspector.display.palette import DARK, LIGHT
from inspector.engine.spec import Specials
from inspector.errors import TokviewError
from inspector.ui.background import audit_elsewhere, in_thread
from inspector.ui.navigation import SCREENS
from inspector.ui.screens.base import ToolScreen
from inspector.ui.screens.compare import CompareScreen
from inspector.ui.session import OpenFamily, Session
from inspector.ui.settings import remember
from inspector.ui.themes import theme_of
from inspector.ui.widgets.bars import key_name
from inspector.ui.widgets.editor import Editor

_SPECIALS = get_args(Specials)
_SECOND_PRESS_SECONDS = 2
_RESTARTS = 20
_OBJECTS_BETWEEN_COLLECTIONS = 10_000
_UNBOUND_ACTIONS = {
    "Switch between the dark and light themes": "app.flip('is_dark')",
    "Show everything but ASCII as escapes, or stop": "app.flip('escaped')",
    "Draw bars between tokens, or stop": "app.flip('bars')",
}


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
        self.tools: dict[str, ToolScreen] = {}
        self._last_interrupt = -_SECOND_PRESS_SECONDS - 1.0
        for palette in (DARK, LIGHT):
            self.register_theme(theme_of(palette))
        self.theme = theme_of(session.palette).name

    def tool(self, name: str) -> Any:
        if name not in self.tools:
            module = importlib.import_module(f"inspector.ui.screens.{name}")
            screen = self.tools[name] = getattr(module, f"{name.title()}Screen")(self.session)
            self.add_mode(name, lambda: screen)
        return self.tools[name]

    async def on_mount(self) -> None:
        if sys.platform != "win32" and not self.is_headless:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
        await self.action_go(self._first_screen)
        self.set_timer(0.2, self._finish_starting)

    def _finish_starting(self) -> None:
        while self.session.notices:
            self.notify(safe(self.session.notices.pop()), severity="warning", markup=False)
        while self.session.wanted:
            self.open_family(self.session.wanted.pop(0), is_picked=False)
        self._audit_new_families()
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

    def open_family(self, name: str, *, is_picked: bool = True) -> None:
        session = self.session

        def progress(file: str, done: int, total: int | None) -> None:
            session.loading[name] = (
                f"↓ {'█' * (5 * done // total):░<5} {done / total:.0%}" if total else f"↓ {done / 1e6:.1f} MB"
            )

        async def load() -> None:
            ticker = self.set_interval(0.2, self.update)
            try:
                tokenizer = await in_thread(
                    partial(load_tokenizer, name, like=session.like, pattern=session.pattern, progress=progress)
                )
                if not session.find(name):
                    session.add(name, tokenizer)
                if tokenizer.spec.source.note:
                    self.notify(safe(f"{tokenizer.name}: {tokenizer.spec.source.note}"), markup=False)
            except TokviewError as error:
                self.complain(error)
            ticker.stop()
            del session.loading[name]
            self.families_changed(is_picked=is_picked)

        if name not in session.loading:
            session.loading[name] = "opening…"
            self.run_worker(load())

    def families_changed(self, *, is_picked: bool = True) -> None:
        if is_picked:
            self._remember(self.session.remember_families)
        self._audit_new_families()
        self.update()

    def _remember(self, write: Callable[[], None]) -> None:
        try:
            write()
        except OSError as error:
            self.notify(f"This choice cannot be remembered: {error.strerror}.", severity="warning", markup=False)

    def _audit_new_families(self) -> None:
        from inspector.analysis.flags import Flagger

        async def audit(family: OpenFamily) -> None:
            try:
                family.flagger = await in_thread(
                    lambda: Flagger(family.tokenizer, audit_elsewhere(family.tokenizer.spec))
                )
            except (TokviewError, OSError) as error:
                self.complain(TokviewError(f"{family.name}: {error}"))
            self.update()

        for family in self.session.families:
            if not family.is_being_audited:
                family.is_being_audited = True
                self.run_worker(audit(family))

    async def action_go(self, name: str) -> None:
        self.tool(name)
        await self.switch_mode(name)

    def explain(self, text: str, offset: int) -> None:
        self.tool("explain").open_on(text, offset)
        self.call_later(self.action_go, "explain")

    async def compare(self, text: str) -> None:
        await self.action_go("compare")
        screen: CompareScreen = self.tool("compare")
        screen.show_text(text)

    def action_choose_screen(self) -> None:
        keys = {name: info.key.upper().replace("ESCAPE", "Esc") for name, info in SCREENS.items()}
        choices = {name: f"{keys[name]:<4} {info.title:<11} {info.purpose}" for name, info in SCREENS.items()}
        self.choose("Screens", choices, partial(self.call_later, self.action_go), self.current_mode)

    def action_pick_families(self) -> None:
        from inspector.ui.screens.picker import Picker

        self.push_screen(Picker(self))

    def _key_sections(self) -> dict[str, list[Binding]]:
        screen = self.tools[self.current_mode]
        shared = ([b for b in owner.BINDINGS if isinstance(b, Binding)] for owner in (self, Editor))
        return dict(zip((SCREENS[screen.NAME].title, "Everywhere", "Editing"), (screen.own_bindings(), *shared)))

    def action_help(self) -> None:
        from inspector.ui.screens.help import Help

        self.push_screen(Help(dict(self._key_sections()), self.session.palette))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        from inspector.ui.screens.share import CHOICES

        tool, (own, shared, editing) = self.tools[self.current_mode], self._key_sections().values()
        commands: dict[str, tuple[str, str, Any]] = {
            b.description: (key_name(b), b.action, tool.focused)
            for b in editing
            if b.description and isinstance(tool.focused, Editor)
        }
        commands |= {title: ("", action, tool) for title, action in _UNBOUND_ACTIONS.items()}
        commands |= {title: ("", f"share('{key}')", tool) for key, title in CHOICES.items() if tool.NAME == "compare"}
        commands |= {
            b.tooltip: (key_name(b), b.action, owner)
            for owner, keys in ((self, shared), (tool, own))
            for b in keys
            if b.tooltip
        }
        for title, (key, action, owner) in commands.items():
            yield SystemCommand(title, key, partial(self.run_action, action, owner))

    def action_cycle_specials(self) -> None:
        self.session.specials = _SPECIALS[(_SPECIALS.index(self.session.specials) + 1) % len(_SPECIALS)]
        self.update()

    def action_flip(self, attribute_name: str) -> None:
        setattr(self.session, attribute_name, not getattr(self.session, attribute_name))
        if attribute_name == "is_dark":
            self.theme = theme_of(self.session.palette).name
            self._remember(partial(remember, theme=self.session.palette.name))
        self.update()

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

    def _ask(self, dialog: Screen[str], use: Callable[[str], object]) -> None:
        def answered(answer: str | None) -> None:
            try:
                if answer:
                    use(answer)
            except TokviewError as error:
                self.complain(error)

        self.push_screen(dialog, answered)

    def choose(self, title: str, choices: Mapping[str, str], use: Callable[[str], object], current: str = "") -> None:
        from inspector.ui.screens.dialogs import Menu

        self._ask(Menu(title, choices, current), use)

    def ask_for_path(self, title: str, default: str, use: Callable[[Path], None]) -> None:
        from inspector.ui.files import typed_path
        from inspector.ui.screens.dialogs import Prompt

        self._ask(Prompt(title, default), lambda name: use(typed_path(name)))

    def ask_to_save(self, title: str, default: str, content: Callable[[Path], bytes]) -> None:
        from inspector.ui.files import save_new_file

        def save(path: Path) -> None:
            save_new_file(path, content(path))
            self.notify(safe(f"Saved {path.absolute()}"), markup=False)

        self.ask_for_path(title, default, save)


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
