"""The body of the Compare screen: an editor, panes and a detail table, kept in step on one cursor."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from inspector.analysis.compare.comparison import tokens_within
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.live import LiveComparison
from inspector.display.cells import View
from inspector.display.text import plural
from inspector.errors import EncodingFailed, TokviewError
from inspector.text.buffer import Change, Span
from inspector.ui.compare.counting import Counting
from inspector.ui.compare.detail import Detail
from inspector.ui.compare.panes import AlignedView, Pane, Scene, TokenView
from inspector.ui.compare.titles import aligned_title, pane_title, text_notes
from inspector.ui.messages import FamiliesChanged
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.flow import Flow
from inspector.ui.widgets.motions import unit_after, unit_before

_NOTHING_LIT = (0, 0)


class LiveView(ToolScreen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = Editor(session, session.buffer, "Text")
        self.editor.is_placeholder = session.shows_sample
        self.editor.takes_tab = True
        self.is_aligned = False
        # A span that was jumped to or clicked, which stays lit while the cursor is at its start.
        self.chosen: Span | None = None
        # What the screen is busy with, for the editor's title.
        self._busy_note = ""
        # Whether the panes are waiting for a long piece to be encoded.
        self.is_lagging = False
        self._new_scene(View.TEXT)
        self._panes: list[Pane] = []
        self._stack = Vertical(id="panes")
        self._aligned = AlignedView(self.scene)
        self._aligned.title = "Aligned"
        self._detail = Detail()
        self.arrange_panes()
        session.buffer.listeners.append(self._follow)

    def body(self) -> ComposeResult:
        with Horizontal(classes="columns"):
            yield self.editor
            with self._stack:
                yield self._aligned
                yield from self._panes
        yield self._detail

    def on_unmount(self) -> None:
        self._counting.stop()

    def _follow(self, change: Change) -> None:
        self.scene.live.edited(change)
        self.chosen = None
        for view in (*self._panes, self._aligned):
            view.follow(change)

    def _new_scene(self, view: View) -> None:
        session = self.session
        lineup = Lineup(session.tokenizers, session.specials, session.add_special)
        live = LiveComparison(session.buffer, lineup)
        self.scene = Scene(live, session.families.copy(), session.look(view))
        self._counting = Counting(live, self.new_background(), lambda: self.editor.cursor, self._show_counts)

    @property
    def _is_scene_stale(self) -> bool:
        lineup = self.scene.live.lineup
        return (
            self.scene.families != self.session.families
            or lineup.specials != self.session.specials
            or lineup.add_special != self.session.add_special
        )

    @property
    def views(self) -> Sequence[TokenView]:
        """Those that are showing."""
        if self.is_aligned and self.scene.families:
            return [self._aligned]
        return self._panes[: len(self.scene.families)]

    @property
    def _flows(self) -> list[Editor | TokenView]:
        return [self.editor, *self.views]

    @property
    def _active(self) -> int:
        families = self.scene.families
        if self.session.families and self.session.active in families:
            return families.index(self.session.active)
        return 0

    def arrange_panes(self) -> None:
        """Panes are never removed, only hidden."""
        families = self.scene.families
        new_panes = [Pane(self.scene, family) for family in range(len(self._panes), len(families))]
        self._panes += new_panes
        if self._stack.is_mounted:
            self._stack.mount_all(new_panes)
        for view in (*self._panes, self._aligned):
            view.scene = self.scene
            view.display = view in self.views
            view.rows = []
        for pane, family in zip(self._panes, families):
            pane.title = family.name
        self._detail.make_room_for(len(families))

    def update(self) -> None:
        view = self.scene.look.view
        if self._is_scene_stale:
            self._counting.stop()
            self._new_scene(view)
            self.arrange_panes()
        self.scene.look = self.session.look(view)
        super().update()

    def on_editor_changed(self, event: Editor.Changed) -> None:
        """A key changes neither the bars nor the scene, so it skips the full update."""
        event.prevent_default()
        self.editor.reveal(self.editor.cursor)
        self.redraw_safely()

    def show_error(self, error: TokviewError) -> None:
        """A family that fails on this text is closed, so that the text and the other families carry on."""
        super().show_error(error)
        if not isinstance(error, EncodingFailed):
            if not self.scene.live.is_counted:
                self._say_in_titles("counting has stopped; an arrow key starts it again")
            return
        for family in self.session.families:
            if family.name == error.family:
                self.session.families.remove(family)
                self.post_message(FamiliesChanged(is_picked=False))
                self.update()
                return

    def redraw(self) -> None:
        self.is_lagging = self.scene.live.is_slow_at(self.editor.cursor)
        if self.is_lagging:
            self._let_the_panes_lag()
            return
        start, end = self._span_at_cursor()
        last_lit = max(end - 1, 0)
        self._light((start, end), revealed=min(self.editor.cursor, last_lit))

    def _span_at_cursor(self) -> Span:
        editor = self.editor
        if editor.cursor != editor.selection_anchor:
            return editor.selection
        if self.chosen and self.chosen[0] == editor.cursor:
            return self.chosen
        start = editor.cursor
        if start == len(editor.buffer):
            # At the end of the text the cursor is about what was just typed.
            start = unit_before(editor.buffer, start)
        start, end = self._widened_to_tokens(start, unit_after(editor.buffer, start))
        return start, max(end, start + 1)

    def _widened_to_tokens(self, start: int, end: int) -> Span:
        """To the whole tokens of the active family."""
        base, block = self.scene.live.block_at(start)
        if not block.tokens:
            return start, end
        tokens = block.tokens[self._active]
        indexes = tokens_within(tokens, start - base, end - base)
        if not indexes:
            return start, end
        first_start = base + tokens.starts[indexes[0]]
        last_end = base + tokens.ends[indexes[-1]]
        return min(start, first_start), max(end, last_end)

    def _let_the_panes_lag(self) -> None:
        """The editor keeps up with the keys, and the panes, emptied so as to show nothing stale, follow at a pause."""
        self._counting.count_at_cursor()
        self.editor.lit = _NOTHING_LIT
        self.editor.note = plural(len(self.session.buffer), "byte")
        for view in self.views:
            view.rows = []
        self._say_in_titles("encoding one long piece…")
        self._detail.show([])

    def _say_in_titles(self, note: str) -> None:
        for view in self.views:
            view.detail = note
        for flow in self._flows:
            flow.redraw()

    def _light(self, span: Span, revealed: int, unmoved: TokenView | None = None) -> None:
        """Light a span everywhere, and scroll each view but one to an offset in it."""
        self.scene.lit = span
        has_selection = self.editor.cursor != self.editor.selection_anchor
        self.editor.lit = _NOTHING_LIT if has_selection else span
        for view in self.views:
            if view is not unmoved and view.size:
                view.reveal(revealed)
        self._counting.go_on()
        self._paint()

    def show_busy(self, note: str) -> None:
        self._busy_note = note
        if self.is_attached and not self.is_lagging:
            self._paint()

    def _show_counts(self) -> None:
        """Unlike `redraw`, this leaves the views where they were scrolled to."""
        if self.is_lagging or self.scene.live.is_slow_at(self.editor.cursor):
            self.redraw()
        else:
            self._paint()

    def _paint(self) -> None:
        families = self.scene.families
        costs = self.scene.live.totals.costs
        for pane, cost in zip(self._panes, costs):
            pane.is_active = len(families) > 1 and pane.family == self._active
            pane.detail = pane_title(self.scene, pane.family)
            pane.warns = cost.lost > 0
        self._aligned.detail = aligned_title(self.scene)
        self.editor.title = "Sample" if self.editor.is_placeholder else "Text"
        notes = text_notes(self.scene, self.session.split, is_sample=self.editor.is_placeholder)
        self.editor.note = self._busy_note or notes
        for flow in self._flows:
            flow.redraw()
        self._detail.update(self.scene, self._active)

    def on_flow_scrolled(self, event: Flow.Scrolled) -> None:
        for flow in self._flows:
            if flow.top != event.offset:
                flow.scroll_to_offset(event.offset)

    def on_token_view_pointed(self, event: TokenView.Pointed) -> None:
        if self.is_lagging or event.family >= len(self.scene.families):
            return
        if event.clicked:
            self.session.active = self.scene.families[event.family]
        if not event.span:
            self.scene.lit = self._span_at_cursor()
            self.editor.lit = self.scene.lit
            self._paint()
        elif event.clicked:
            self.choose(event.span)
        else:
            start, end = event.span
            under_the_mouse = self._aligned if self.is_aligned else self._panes[event.family]
            self.editor.reveal(start)
            self._light((start, max(end, start + 1)), revealed=start, unmoved=under_the_mouse)

    def choose(self, span: Span) -> None:
        start, end = span
        self.editor.place_cursor(start)
        self.chosen = self.editor.cursor, max(end, self.editor.cursor + 1)
