"""The body of the Compare screen: it keeps the scene in step with the text, the cursor and the mouse."""

import asyncio

from textual.app import ComposeResult
from textual.geometry import Size

from inspector.analysis.compare.comparison import tokens_within
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.live import LiveComparison
from inspector.analysis.compare.positions import overflow, tokens_touching
from inspector.display.painting import NOTHING_LIT
from inspector.errors import EncodingFailed, TokviewError
from inspector.text.buffer import Change, Span
from inspector.ui.compare.arranger import Arranger
from inspector.ui.compare.board import Board
from inspector.ui.compare.changes import Changes
from inspector.ui.compare.counting import Counting
from inspector.ui.compare.panes import TokenView
from inspector.ui.compare.scene import Scene
from inspector.ui.compare.scrollbar import Scrollbar
from inspector.ui.messages import FamiliesChanged
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.flow import Flow
from inspector.ui.widgets.motions import unit_after, unit_before

# The top bar and the key bar.
_BAR_ROWS = 2
# In a longer text the scrollbar's marks wait for a pause in the typing.
_SURVEYED_AT_ONCE_BYTES = 20_000
_SECONDS_BETWEEN_SURVEYS = 0.5


class LiveView(ToolScreen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # A span that was jumped to or clicked, which stays lit while the cursor is at its start.
        self.chosen: Span | None = None
        # Whether the panes are waiting for a long piece to be encoded.
        self.is_lagging = False
        self.shows_line_costs = False
        # Whether to go to the limit, as soon as the text is counted that far.
        self.is_heading_for_limit = session.limit is not None
        # What the screen is busy with, for the editor's title.
        self._busy_note = ""
        self._changes = Changes(self.new_background(), self._show_counts)
        self._surveying = self.new_background()
        self._new_scene()
        self.arranger = Arranger()
        self.board = Board(session, self.scene, self._room)
        self.editor = self.board.editor
        session.buffer.listeners.append(self._follow)

    def body(self) -> ComposeResult:
        yield from self.board.widgets

    def on_mount(self) -> None:
        self.update()

    def on_resize(self) -> None:
        self.update_soon()

    def on_unmount(self) -> None:
        self._counting.stop()

    @property
    def _room(self) -> Size:
        return Size(self.app.size.width, self.app.size.height - _BAR_ROWS)

    def _follow(self, change: Change) -> None:
        self.scene.live.edited(change)
        self._surveying.cancel()
        self.chosen = None
        self.is_heading_for_limit = False
        self.board.follow(change)
        self.arranger.follow(change, has_scrolled=self.board.span_if_scrolling is not None)

    # The scene

    def _new_scene(self) -> None:
        session = self.session
        flaggers = [family.flagger for family in session.families]
        lineup = Lineup(session.tokenizers, session.specials, session.add_special, flaggers)
        live = LiveComparison(session.buffer, lineup)
        self.scene = Scene(live, session.families.copy(), session.look())
        self._counting = Counting(live, self.new_background(), lambda: self.editor.cursor, self._show_counts)
        self._copy_choices()

    @property
    def _is_scene_stale(self) -> bool:
        lineup = self.scene.live.lineup
        return (
            self.scene.families != self.session.families
            or lineup.specials != self.session.specials
            or lineup.add_special != self.session.add_special
            or lineup.flaggers != [family.flagger for family in self.session.families]
        )

    def _copy_choices(self) -> None:
        scene = self.scene
        session = self.session
        scene.look = session.look(scene.look.view)
        scene.limit = session.limit
        scene.overflows = ()
        scene.shows_line_costs = self.shows_line_costs
        scene.follows_changes = session.opened_data is not None
        scene.active = session.families.index(session.active) if session.families else 0

    def update(self) -> None:
        if self._is_scene_stale:
            self._counting.stop()
            self._new_scene()
            self.mount_all(self.board.show_scene(self.scene))
        self._copy_choices()
        try:
            self._arrange()
        except TokviewError as error:
            self.show_error(error)
            return
        super().update()

    def _arrange(self) -> None:
        if self.arranger.is_due(self.scene, self._room):
            self.board.place(self.arranger.arrange(self.scene, self._room))
        self.scene.look = self.scene.look._replace(view=self.board.arrangement.view)

    def on_editor_changed(self, event: Editor.Changed) -> None:
        """Most keys change neither the bars nor the arrangement, so they skip the full update."""
        event.prevent_default()
        if self.editor.cursor:
            self.is_heading_for_limit = False
        if self.arranger.is_due(self.scene, self._room):
            self.update()
            return
        self.editor.reveal(self.editor.cursor)
        self.redraw_safely()

    def show_error(self, error: TokviewError) -> None:
        """A family that fails on this text is closed, so that the text and the other families carry on."""
        super().show_error(error)
        if not isinstance(error, EncodingFailed):
            if not self.scene.live.is_counted:
                self.board.say_in_titles("counting has stopped; an arrow key starts it again")
            return
        for family in self.session.families:
            if family.name == error.family:
                self.session.families.remove(family)
                self.post_message(FamiliesChanged(is_picked=False))
                self.update()
                return

    # Drawing

    @property
    def _waits_for_tokens(self) -> bool:
        start, _ = self.editor.selection
        return self.scene.live.is_slow_at(self.editor.cursor) or self.scene.live.is_slow_at(start)

    @property
    def _long_work_note(self) -> str:
        headway = self._counting.headway
        if not headway:
            return ""
        return f"{headway.task}… {headway.share or 0:.0%}"

    @property
    def _note(self) -> str:
        return self._busy_note or self._long_work_note

    def redraw(self) -> None:
        self.is_lagging = self._waits_for_tokens
        if self.is_lagging:
            # The editor keeps up with the keys, and the panes follow at a pause.
            self._counting.count_at_cursor()
            self.editor.lit = NOTHING_LIT
            self.board.paint_without_tokens(self._long_work_note or "encoding one long piece…", self._busy_note)
            return
        self._counting.go_on()
        self._take_counts()
        start, end = self._span_at_cursor()
        last_lit = max(end - 1, 0)
        self._light((start, end), revealed=min(self.editor.cursor, last_lit))

    def _take_counts(self) -> None:
        """Bring up to date all that depends on the text's counts."""
        scene = self.scene
        live = scene.live
        scene.has_selection = self.editor.has_selection
        scene.selected = ()
        scene.line_costs.clear()
        if self.editor.has_selection:
            scene.selected = tokens_touching(live, self.selected_span) or ()
        if self.session.opened_data is not None:
            scene.changes = self._changes.since(self.session.opened_data, live)
        if scene.limit is not None:
            scene.overflows = [overflow(live, family, scene.limit) for family in range(len(scene.families))]
        is_laid_out = all(flow.size for flow in self.board.flows)
        if self.is_heading_for_limit and is_laid_out and any(scene.overflows):
            self.is_heading_for_limit = False
            self.jump_to(min(found.span for found in scene.overflows if found))
        if len(live.buffer) < _SURVEYED_AT_ONCE_BYTES:
            self.board.scrollbar.survey(scene)
        elif not self._surveying.is_running:
            self._surveying.start(self._survey_soon)

    async def _survey_soon(self) -> None:
        await asyncio.sleep(_SECONDS_BETWEEN_SURVEYS)
        self.board.scrollbar.survey(self.scene)
        self.board.paint_scrollbar()

    @property
    def selected_span(self) -> Span:
        """At the end of the text it reaches one further, to take in tokens without width, such as EOS."""
        start, end = self.editor.selection
        if end == len(self.editor.buffer):
            return start, end + 1
        return start, end

    def _span_at_cursor(self) -> Span:
        editor = self.editor
        if editor.has_selection:
            return self.selected_span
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
        tokens = block.tokens[self.scene.active]
        indexes = tokens_within(tokens, start - base, end - base)
        if not indexes:
            return start, end
        first_start = base + tokens.starts[indexes[0]]
        last_end = base + tokens.ends[indexes[-1]]
        return min(start, first_start), max(end, last_end)

    def _light(self, span: Span, revealed: int | None, unmoved: TokenView | None = None) -> None:
        """Light a span everywhere, and scroll each view but one to an offset in it, if one is given."""
        self.scene.lit = span
        self.editor.lit = NOTHING_LIT if self.editor.has_selection else span
        for view in self.board.views:
            if revealed is not None and view is not unmoved and view.size:
                view.reveal(revealed)
        self.board.paint(self._note)

    def show_busy(self, note: str) -> None:
        self._busy_note = note
        if not self.is_attached:
            return
        if self.is_lagging or self._waits_for_tokens:
            self.redraw_safely()
        else:
            self.board.paint(self._note)

    def _show_counts(self) -> None:
        """Unlike `redraw`, this leaves the views where they were scrolled to."""
        if self.is_lagging or self._waits_for_tokens:
            self.redraw()
            return
        self._take_counts()
        for view in self.board.views:
            view.lay_out()
        self.board.paint(self._note)

    # Moving about

    def choose(self, span: Span) -> None:
        start, end = span
        self.editor.place_cursor(start)
        self.chosen = self.editor.cursor, max(end, self.editor.cursor + 1)

    def jump_to(self, span: Span) -> None:
        self.choose(span)
        self.editor.bring_to_middle(span)
        if not self.scene.live.is_slow_at(self.editor.cursor):
            for view in self.board.views:
                view.bring_to_middle(span)

    def on_flow_scrolled(self, event: Flow.Scrolled) -> None:
        self._scroll_together(event.offset, stays_full=False)

    def on_scrollbar_scrolled(self, event: Scrollbar.Scrolled) -> None:
        self._scroll_together(self.session.buffer.character_start(event.offset), stays_full=True)

    def _scroll_together(self, offset: int, *, stays_full: bool) -> None:
        if self.is_lagging or self.scene.live.is_slow_at(offset):
            # Only at the cursor is a long piece encoded behind the keyboard.
            self.editor.place_cursor(offset)
            return
        for flow in self.board.flows:
            if stays_full:
                flow.start_with(offset)
            elif flow.top != offset:
                flow.scroll_to_offset(offset)
        self.board.paint(self._note)

    def on_scrollbar_mark_clicked(self, event: Scrollbar.MarkClicked) -> None:
        self.jump_to((event.offset, event.offset))

    def on_token_view_hovered(self, event: TokenView.Hovered) -> None:
        if self.is_lagging or self.editor.has_selection:
            return
        if event.span is None:
            self._light(self._span_at_cursor(), revealed=None)
            return
        start, end = event.span
        self.editor.reveal(start)
        self._light((start, max(end, start + 1)), revealed=start, unmoved=event.view)

    def on_token_view_pressed(self, event: TokenView.Pressed) -> None:
        if self.is_lagging or event.family >= len(self.scene.families):
            return
        self.session.active = self.scene.families[event.family]
        self.scene.active = event.family
        if event.span:
            self.choose(event.span)
        else:
            self._light(self._span_at_cursor(), revealed=None)

    def on_token_view_dragged(self, event: TokenView.Dragged) -> None:
        buffer = self.session.buffer
        first, last = sorted([event.pressed, event.reached])
        start = buffer.character_start(first[0])
        end = buffer.character_end(max(first[1], last[1]))
        is_forwards = event.pressed == first
        self.editor.is_placeholder = False
        self.editor.selection_anchor = start if is_forwards else end
        self.editor.place_cursor(end if is_forwards else start, select=True)
