"""What every screen has: the two bars, and a `redraw` whose errors become notices."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, ClassVar, cast

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen

from inspector.errors import TokviewError
from inspector.ui.session import Session
from inspector.ui.widgets.bars import KeyBar, TopBar
from inspector.ui.widgets.editor import Editor

if TYPE_CHECKING:
    from inspector.display.palette import Palette
    from inspector.ui.app import Tokview

_ALWAYS_SHOWN = (
    Binding("f2", "app.choose_screen", "screens"),
    Binding("f1", "app.help", "help"),
    Binding("ctrl+q", "app.quit", "quit"),
)


class ToolScreen(Screen[None]):
    """A binding's description is its label in the key bar, and its tooltip is its name in help and the palette."""

    NAME: ClassVar[str]
    AUTO_FOCUS = "Editor"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._top_bar, self._key_bar = TopBar(session), KeyBar(session)
        self._is_redraw_due = False

    @property
    def tokview(self) -> Tokview:
        return cast("Tokview", self.app)

    @property
    def palette(self) -> Palette:
        return self.session.palette

    def compose(self) -> ComposeResult:
        yield self._top_bar
        yield from self.body()
        yield self._key_bar

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw the body from the state."""
        raise NotImplementedError

    def show_error(self, error: TokviewError) -> None:
        self.tokview.complain(error)

    def shown_bindings(self) -> list[Binding]:
        return [binding for binding in self.BINDINGS if isinstance(binding, Binding) and binding.show]

    def update(self) -> None:
        """Bring the whole screen up to date."""
        self._is_redraw_due = False
        if not self.is_mounted or not self._top_bar.size:
            return
        self._top_bar.update(self.NAME)
        self._key_bar.update(self.shown_bindings(), _ALWAYS_SHOWN)
        for editor in self.query(Editor):
            editor.refit()
        self.redraw_safely()

    def redraw_safely(self) -> None:
        try:
            self.redraw()
        except TokviewError as error:
            self.show_error(error)

    def update_soon(self) -> None:
        """Several widgets change size at once; one update serves them all."""
        if not self._is_redraw_due:
            self._is_redraw_due = True
            self.call_later(self.update)

    def on_lines_resized(self) -> None:
        self.update_soon()

    def on_screen_resume(self) -> None:
        self.update_soon()

    def on_descendant_focus(self) -> None:
        self._key_bar.update(self.shown_bindings(), _ALWAYS_SHOWN)

    def on_editor_changed(self, event: Editor.Changed) -> None:
        self.update()

    def in_background(self, work: Callable[[], Coroutine[Any, Any, None]], group: str) -> None:
        """Newer work in a group cancels the older."""

        async def guarded() -> None:
            try:
                await work()
            except TokviewError as error:
                self.show_error(error)

        self.run_worker(cast(Any, guarded), group=group, exclusive=True)

    def action_next_family(self) -> None:
        active, families = self.session.active, self.session.families
        self.session.active = families[(families.index(active) + 1) % len(families)]
        self.update()
