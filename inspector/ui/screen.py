"""What every screen has: the two bars, and a `redraw` whose errors become notices."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from inspector.display.palette import Palette
from inspector.errors import TokviewError
from inspector.text.buffer import Buffer
from inspector.text.text_file import OpenedFile
from inspector.ui.background import Background
from inspector.ui.choices import next_of
from inspector.ui.navigation import ScreenName
from inspector.ui.notices import complain
from inspector.ui.session import Session
from inspector.ui.widgets.bars import KeyBar, TopBar
from inspector.ui.widgets.editor import Editor

if TYPE_CHECKING:
    from inspector.ui.widgets.find_bar import FindBar

# For Home and End: further than anything can move.
FAR = 1 << 30


class ToolScreen(Screen[None]):
    """A binding's description is its label in the key bar, and its tooltip is its name in help and the palette."""

    NAME: ClassVar[ScreenName]
    # Every screen has these beside its own.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("shift+tab", "next_family", show=False, tooltip="Next family"),
        # A key that can open a dialog has priority, so that the keys behind it go there: see `key_order.py`.
        Binding("alt+m", "app.choose_screen", show=False, priority=True),
        Binding("ctrl+o", "app.pick_families", show=False, priority=True),
        Binding("ctrl+f", "find", "find", priority=True, tooltip="Find text; ^n and ^r go to the next and previous"),
        Binding("ctrl+l", "open_file", "open", priority=True, tooltip="Open a file"),
        Binding("ctrl+s", "save", "save", priority=True, tooltip="Save the text"),
        Binding("alt+shift+s,ctrl+shift+s", "save_as", show=False, priority=True, tooltip="Save as another file"),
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
        self._find_bar: FindBar | None = None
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
        by_action: dict[str, Binding] = {}
        for binding in (*self.BINDINGS, *ToolScreen.BINDINGS):
            if isinstance(binding, Binding) and self.check_action(binding.action, ()):
                by_action.setdefault(binding.action, binding)
        return [binding for binding in by_action.values() if binding.show]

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
            editor.update_title()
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

    # The editor's text. The dialogs are imported only when they are used.

    @property
    def _editor(self) -> Editor:
        return self.query_one(Editor)

    def on_paste(self, event: events.Paste) -> None:
        """It is for the editor, even while something else has the focus."""
        if not self.query(Editor):
            complain(self.app, "This screen has no editor to paste into.")
            return
        self.set_focus(self._editor)
        self._editor.take_paste(event.text)

    async def action_find(self) -> None:
        from inspector.ui.widgets.find_bar import FindBar

        if not self._find_bar:
            self._find_bar = FindBar(self._editor)
            await self.mount(self._find_bar)
        self._find_bar.open()

    def action_open_file(self) -> None:
        from inspector.ui.filing import Opening

        Opening(self.app, self._editor.document, self._show_file).start()

    def open_path(self, path: Path) -> None:
        from inspector.ui.filing import Opening

        try:
            Opening(self.app, self._editor.document, self._show_file).read(path)
        except TokviewError as error:
            self.show_error(error)

    def _show_file(self, opened: OpenedFile) -> None:
        editor = self._editor
        editor.show_file(opened)
        if editor.document is self.session.document:
            self.session.opened_data = editor.document.saved_data
        self.update()

    def action_save(self) -> None:
        from inspector.ui.filing import Saving

        Saving(self.app, self._editor.document).save()

    def action_save_as(self) -> None:
        from inspector.ui.filing import Saving

        Saving(self.app, self._editor.document).save_as()
