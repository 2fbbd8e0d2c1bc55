"""The widgets of the Compare screen: it puts them in their places, and draws a scene on them."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual.geometry import NULL_REGION, Offset, Region, Size
from textual.widget import Widget

from inspector.analysis.compare.positions import tokens_starting_in
from inspector.text.buffer import Change, Span
from inspector.text.lines import LineCounter
from inspector.ui.compare.detail import Detail
from inspector.ui.compare.disagreements import DisagreementPanel
from inspector.ui.compare.layout import Arrangement, editor_alone
from inspector.ui.compare.panes import AlignedView, Pane, TokenTable, TokenView
from inspector.ui.compare.scene import Scene
from inspector.ui.compare.scrollbar import Scrollbar
from inspector.ui.compare.tabs import Note, ViewBar
from inspector.ui.compare.titles import aligned_notes, disagreements_note, pane_notes, text_notes
from inspector.ui.compare.welcome import Welcome
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor

_UNDER_TOP_BAR = Offset(0, 1)


class Board:
    def __init__(self, session: Session, scene: Scene, size: Size) -> None:
        self._session = session
        self.editor = Editor(session, session.buffer, session.text_name)
        self.editor.is_placeholder = session.shows_sample
        self.editor.takes_tab = True
        self._lines = LineCounter(session.buffer)
        self.scrollbar = Scrollbar()
        self._welcome = Welcome(session)
        self._bar = ViewBar(session)
        self._aligned = AlignedView(scene)
        self._panes: list[Pane] = []
        self._table = TokenTable(scene, family=0)
        self._detail = Detail()
        self._disagreements = DisagreementPanel()
        self.show_scene(scene)
        self.place(editor_alone(size))

    @property
    def widgets(self) -> list[Widget]:
        others = [self._welcome, self._bar, self.scrollbar, self._detail, self._disagreements]
        return [self.editor, *self._every_view, *others]

    @property
    def _every_view(self) -> list[TokenView]:
        return [self._aligned, *self._panes, self._table]

    @property
    def _main_views(self) -> Sequence[TokenView]:
        if self.arrangement.is_aligned:
            return [self._aligned]
        return self._panes[: len(self.arrangement.tokens)]

    @property
    def views(self) -> Sequence[TokenView]:
        """Those that are showing."""
        if self._table.display:
            return [*self._main_views, self._table]
        return self._main_views

    @property
    def flows(self) -> list[Editor | TokenView]:
        return [self.editor, *self.views]

    @property
    def span_if_scrolling(self) -> Span | None:
        """What the editor shows or, if that is everything, what the first view that has to scroll shows."""
        everything = (0, len(self._session.buffer))
        flows: list[Editor | TokenView] = [self.editor, *self._main_views]
        for flow in flows:
            if flow.rows and flow.span_on_screen != everything:
                return flow.span_on_screen
        return None

    def show_scene(self, scene: Scene) -> list[Pane]:
        """Returns the panes that are new, and have to be mounted. None is ever removed, only hidden."""
        self.scene = scene
        new_panes = [Pane(scene, family) for family in range(len(self._panes), len(scene.families))]
        self._panes += new_panes
        for widget in self.widgets:
            # Updating would style each one an extra time, before it is mounted.
            widget.add_class("placed", update=False)
        for view in self._every_view:
            view.scene = scene
            view.rows = []
        return new_panes

    def follow(self, change: Change) -> None:
        self._lines.follow(change)
        for view in self._every_view:
            view.follow(change)

    def place(self, arrangement: Arrangement) -> None:
        self.arrangement = arrangement
        regions = dict(zip(self._main_views, arrangement.tokens))
        for view in (self._aligned, *self._panes):
            _put(view, regions.get(view, NULL_REGION))
        self._place_editor()
        _put(self._bar, arrangement.bar)
        _put(self.scrollbar, arrangement.scrollbar)
        _put(self._detail, arrangement.detail)
        self._place_spare(arrangement.spare_below(0))
        self.editor.has_thumb = arrangement.is_short
        if arrangement.shows_everything:
            for flow in self.flows:
                flow.top = 0

    def _place_spare(self, region: Region) -> None:
        self._spare = region
        is_alone = len(self.scene.families) == 1
        _put(self._table, region if is_alone else NULL_REGION)
        _put(self._disagreements, NULL_REGION if is_alone else region)

    def _give_way_to_tokens(self) -> None:
        """What is in the spare room lies over the foot of the views, so it shrinks as they fill."""
        bottoms = [region.y + view.lines_used for view, region in zip(self._main_views, self.arrangement.tokens)]
        spare = self.arrangement.spare_below(max(bottoms, default=0))
        if spare != self._spare:
            self._place_spare(spare)

    def _place_editor(self) -> None:
        """While the sample shows, the welcome has the editor's last row. So nothing else moves when it goes."""
        editor = self.arrangement.editor
        welcome = NULL_REGION
        if self._session.shows_sample:
            editor, welcome = editor.split_horizontal(-1)
        _put(self.editor, editor)
        _put(self._welcome, welcome)

    def paint(self, busy_note: str) -> None:
        scene = self.scene
        if self._welcome.display and not self._session.shows_sample:
            self._place_editor()
        self.editor.title = self._session.text_name
        self.editor.note = busy_note or self._text_notes()
        for view in self.views:
            if isinstance(view, Pane):
                view.note = pane_notes(scene, view.family, view.size.width)
        for flow in self.flows:
            flow.redraw()
        self._give_way_to_tokens()
        self._paint_bar(self._notes())
        self.paint_scrollbar()
        self._detail.update(scene)
        if self._welcome.display:
            self._welcome.update()
        if self._disagreements.display:
            self._disagreements.update(scene)

    def paint_without_tokens(self, note: str, busy_note: str) -> None:
        """The views are emptied, so as to show nothing stale."""
        self.editor.title = self._session.text_name
        self.editor.note = busy_note or self._text_notes()
        for view in self.views:
            view.rows = []
        self._detail.show([])
        self._disagreements.show([])
        self.say_in_titles(note)

    def _text_notes(self) -> str:
        room = self.editor.size.width - cell_len(self.editor.title)
        return text_notes(self.scene, self._session.split, room, is_sample=self.editor.is_placeholder)

    def say_in_titles(self, note: str) -> None:
        for pane in (*self._panes, self._table):
            pane.note = note
        for flow in self.flows:
            flow.redraw()
        self._paint_bar([Note(note, self.scene.look.palette.muted)])
        self.paint_scrollbar()

    def _paint_bar(self, notes: Sequence[Note]) -> None:
        title = "Tokens"
        if not self.arrangement.is_short:
            title = f"Line {self._lines.line_at(self._place_of_interest):,}"
        self._bar.update(self.scene, title, notes, is_aligned=self.arrangement.is_aligned)

    @property
    def _place_of_interest(self) -> int:
        """What is lit, or once that has been scrolled away, the top of the editor."""
        top, bottom = self.editor.span_on_screen
        start, end = self.scene.lit
        cursor = self.editor.cursor
        offset = cursor if start <= cursor <= end else start
        return offset if top <= offset <= bottom else top

    def _notes(self) -> list[Note]:
        scene = self.scene
        palette = scene.look.palette
        notes = []
        hidden = len(scene.families) - self.arrangement.families_with_room()
        if hidden > 0:
            notes.append(Note(f"no room for {hidden} more", palette.bad))
        if self.arrangement.is_aligned:
            notes += [Note(text, palette.warning) for text in aligned_notes(scene)]
        if not self.arrangement.is_short and scene.families:
            counts = tokens_starting_in(scene.live, (0, self._place_of_interest + 1))
            index = f"{counts[scene.active]:,}" if counts else "…"
            notes.append(Note(f"token {index}", palette.muted))
        if text := disagreements_note(scene, "disagreement"):
            colour = palette.warning if scene.live.totals.disagreements else palette.muted
            notes.append(Note(text, colour, "list_disagreements", short_text=disagreements_note(scene, "diff")))
        return notes

    def paint_scrollbar(self) -> None:
        self.scrollbar.update(self.scene, self.span_if_scrolling)


def _put(widget: Widget, region: Region) -> None:
    widget.display = region.width > 0 and region.height > 0
    if widget.display:
        widget.styles.offset = region.offset + _UNDER_TOP_BAR
        widget.styles.width = region.width
        widget.styles.height = region.height
