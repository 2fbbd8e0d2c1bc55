"""What every screen has: the two bars, and a `redraw` whose errors become notices."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from inspector.display.palette import Palette
from inspector.errors import TokviewError
from inspector.text.buffer import Buffer
from inspector.ui.background import Background
from inspector.ui.choices import next_of
from inspector.ui.navigation import ScreenName
from inspector.ui.notices import complain
from inspector.ui.session import Session
from inspector.ui.widgets.bars import KeyBar, TopBar
from inspector.ui.widgets.editor import Editor

# For Home and End: further than anything can move.
FAR = 1 << 30


class ToolScreen(Screen[None]):
    """A binding's description is its label in the key bar, and its tooltip is its name in help and the palette."""

    NAME: ClassVar[ScreenName]
    # Every screen has these beside its own.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("shift+tab", "next_family", show=False, tooltip="Next family"),
    ]
    # Actions with no key, by their names in the palette.
    PALETTE_ACTIONS: ClassVar[dict[str, str]] = {}
    # For a screen whose keys are plain letters and arrows, and so work only while its editor lacks the focus.
    WAY_BACK_FROM_EDITOR: ClassVar[str] = ""
    AUTO_FOCUS = "Editor"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._top_bar = TopBar(session)
        self._key_bar = KeyBar(session)
        self._is_redraw_due = False

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw the body from the state."""
        raise NotImplementedError

    def receive(self, text: str, offset: int, sender: ScreenName) -> None:
        """For a screen that is the destination of a `TextSent`."""
        raise NotImplementedError

    def show_error(self, error: TokviewError) -> None:
        complain(self.app, error)

    def shown_bindings(self) -> list[Binding]:
        if self.WAY_BACK_FROM_EDITOR and isinstance(self.focused, Editor):
            return [Binding("tab", "app.focus_next", self.WAY_BACK_FROM_EDITOR)]
        return [binding for binding in self.BINDINGS if isinstance(binding, Binding) and binding.show]

    @property
    def palette(self) -> Palette:
        return self.session.palette

    def own_buffer(self, sample: str) -> Buffer:
        """For this screen's editor. The session keeps it."""
        return self.session.texts.buffer_for(self.NAME, sample)

    def new_background(self) -> Background:
        return Background(self, self.show_error)

    def compose(self) -> ComposeResult:
        yield self._top_bar
        yield from self.body()
        yield self._key_bar

    def update(self) -> None:
        """Bring the whole screen up to date."""
        self._is_redraw_due = False
        if not self.is_mounted or not self._top_bar.size:
            return
        self._top_bar.update(self.NAME)
        self._key_bar.update(self.shown_bindings())
        for editor in self.query(Editor):
            editor.refit()
        self.redraw_safely()

    def redraw_safely(self) -> None:
        try:
            self.redraw()
        except TokviewError as error:
            self.show_error(error)

    def update_soon(self) -> None:
        """Several things change at once, such as the sizes of widgets; one update serves them all."""
        if not self._is_redraw_due:
            self._is_redraw_due = True
            self.call_later(self.update)

    def on_session_changed(self) -> None:
        self.update_soon()

    def on_lines_resized(self) -> None:
        self.update_soon()

    def on_screen_resume(self) -> None:
        self.update_soon()

    def on_descendant_focus(self) -> None:
        self._key_bar.update(self.shown_bindings())

    def on_editor_changed(self, event: Editor.Changed) -> None:
        self.update()

    def action_next_family(self) -> None:
        self.session.active = next_of(self.session.families, self.session.active)
        self.update()
