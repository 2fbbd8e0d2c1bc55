"""The body of the Compare screen: an editor, panes and a detail table, kept in step on one cursor."""

import asyncio
from collections.abc import Sequence
from time import monotonic

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from inspector.analysis.compare.comparison import tokens_within
from inspector.analysis.compare.live import LiveComparison
from inspector.display.cells import View
from inspector.display.compare.costs import brief_cost, summary
from inspector.display.text import plural
from inspector.errors import TokviewError
from inspector.text.buffer import Change, Span
from inspector.ui.background import in_thread
from inspector.ui.compare.detail import Detail
from inspector.ui.compare.panes import AlignedView, Pane, Scene, TokenView
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.flow import Flow
from inspector.ui.widgets.motions import unit_after, unit_before

# Counting behind the scenes works in slices this long, and stands back for this long after a key.
_SLICE_SECONDS, _QUIET_SECONDS, _REPORT_SECONDS = 0.003, 0.06, 0.25
_PAUSE_SECONDS = 0.2
_COUNTED_AT_ONCE_BYTES = 4000


class LiveView(ToolScreen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = Editor(session, session.buffer, "Text")
        self.editor.is_placeholder, self.editor.takes_tab = session.shows_sample, True
        self.scene = self._new_scene(View.TEXT)
        self.is_aligned = False
        self._panes: list[Pane] = []
        self._stack = Vertical(id="panes")
        self._aligned, self._detail = AlignedView(self.scene), Detail()
        self._aligned.title = "Aligned"
        # A span that was jumped to or clicked, which stays lit while the cursor is at its start.
        self.chosen: Span | None = None
        self.last_key = 0.0
        self.arrange_panes()

    def body(self) -> ComposeResult:
        with Horizontal(classes="columns"):
            yield self.editor
            with self._stack:
                yield from (self._aligned, *self._panes)
        yield self._detail

    def on_mount(self) -> None:
        self.session.buffer.listeners.append(self._follow)

    def _follow(self, change: Change) -> None:
        self.scene.live.edited(change)
        self.chosen, self.session.shows_sample = None, False
        for view in (*self._panes, self._aligned):
            view.follow(change)

    def _new_scene(self, view: View) -> Scene:
        session = self.session
        live = LiveComparison(session.buffer, session.tokenizers, session.specials, session.add_special)
        return Scene(live, session.families.copy(), session.look(view))

    @property
    def views(self) -> Sequence[TokenView]:
        return [self._aligned] if self.is_aligned and self.scene.families else self._panes[: len(self.scene.families)]

    @property
    def _flows(self) -> list[Editor | TokenView]:
        return [self.editor, *self.views]

    def arrange_panes(self) -> None:
        more = [Pane(self.scene, family) for family in range(len(self._panes), len(self.scene.families))]
        self._panes += more
        if self._stack.is_mounted:
            self._stack.mount_all(more)
        for view in (*self._panes, self._aligned):
            view.scene, view.display, view.rows = self.scene, view in self.views, []
        for pane, family in zip(self._panes, self.scene.families):
            pane.title = family.name
        count = len(self.scene.families)
        self._detail.styles.height = 2 + count
        self._detail.styles.max_height = "28%" if count > 4 else "35%"

    def update(self) -> None:
        session, live = self.session, self.scene.live
        if (session.families, session.specials, session.add_special) != (
            self.scene.families,
            live.specials,
            live.add_special,
        ):
            self.scene = self._new_scene(self.scene.look.view)
            self.arrange_panes()
        self.scene.look = session.look(self.scene.look.view)
        super().update()

    def on_editor_changed(self, event: Editor.Changed) -> None:
        event.prevent_default()
        self.last_key = monotonic()
        self.editor.reveal(self.editor.cursor)
        self.redraw_safely()

    def show_error(self, error: TokviewError) -> None:
        """A family that fails on this text is closed, so that the text and the other families carry on."""
        super().show_error(error)
        if failed := next((f for f in self.session.families if str(error).startswith(f"{f.name}: ")), None):
            self.session.families.remove(failed)
            self.update()

    @property
    def _active(self) -> int:
        families = self.scene.families
        return families.index(self.session.active) if families and self.session.active in families else 0

    def _span_at_cursor(self) -> Span:
        editor, buffer = self.editor, self.session.buffer
        if editor.cursor != editor.selection_anchor:
            return editor.selection
        if self.chosen and self.chosen[0] == editor.cursor:
            return self.chosen
        # At the end of the text the cursor is about what was just typed.
        at = editor.cursor if editor.cursor < len(buffer) else unit_before(buffer, editor.cursor)
        start, end = at, unit_after(buffer, at)
        base, block = self.scene.live.block_at(at)
        if block.tokens and (found := tokens_within(tokens := block.tokens[self._active], start - base, end - base)):
            start, end = min(start, base + tokens.starts[found[0]]), max(end, base + tokens.ends[found[-1]])
        return start, max(end, start + 1)

    def redraw(self) -> None:
        if self.scene.live.is_slow_at(self.editor.cursor):
            self._let_the_panes_lag()
            return
        span = self._span_at_cursor()
        self._light(span, max(min(self.editor.cursor, span[1] - 1), 0))

    def _let_the_panes_lag(self) -> None:
        """The editor keeps up with the keys, and the panes, emptied so as to show nothing stale, follow at a pause."""

        async def catch_up() -> None:
            await asyncio.sleep(_PAUSE_SECONDS)
            await in_thread(self.scene.live.work_at(self.editor.cursor))
            self.redraw_safely()

        self.workers.cancel_group(self, "count")
        self.in_background(catch_up, "catch up")
        self.editor.lit, self.editor.note = (0, 0), plural(len(self.session.buffer), "byte")
        for view in self.views:
            view.rows, view.detail = [], "encoding one long piece…"
        for flow in self._flows:
            flow.redraw()
        self._detail.show([])

    def _light(self, span: Span, offset: int, still: TokenView | None = None) -> None:
        live = self.scene.live
        self.scene.lit = span
        self.editor.lit = span if self.editor.cursor == self.editor.selection_anchor else (0, 0)
        for view in self.views:
            if view is not still and view.size:
                view.reveal(offset)
        while len(self.session.buffer) < _COUNTED_AT_ONCE_BYTES and not live.is_counted:
            live.count_next_block()
        self._show()
        if not live.is_counted and not any(w.group == "count" and not w.is_cancelled for w in self.workers):
            self.in_background(self._count_the_rest, "count")

    def _show(self) -> None:
        live, size, families = self.scene.live, len(self.session.buffer), self.scene.families
        costs, is_counted = live.costs, live.is_counted
        for pane, cost in zip(self._panes, costs):
            pane.is_active = len(families) > 1 and pane.family == self._active
            pane.detail = summary(cost, size, costs) if is_counted else f"counting… {cost.tokens:,} so far"
            pane.warns = cost.lost > 0
        pending = "" if is_counted else "…"
        self._aligned.detail = " · ".join(
            f"{family.name} {brief_cost(cost)}{pending}" for family, cost in zip(families, costs)
        )
        disputes = plural(live.disagreement_count, "disagreement") + pending if len(families) > 1 else ""
        self.editor.title = "Sample" if self.editor.is_placeholder else "Text"
        notes = ["type over it"] if self.editor.is_placeholder else [disputes, plural(size, "byte")]
        if self.session.split is not None:
            notes.insert(0, f"split: {self.session.split or 'none'}")
        view_name = self.scene.look.view
        self.editor.note = " · ".join(filter(None, [*notes, view_name * (view_name != "text")]))
        for view in self._flows:
            view.redraw()
        self._detail.update(self.scene, self._active)

    async def _count_the_rest(self) -> None:
        reported = monotonic()
        while not self.scene.live.is_counted:
            await asyncio.sleep(max(self.last_key + _QUIET_SECONDS - monotonic(), 0.001))
            started = monotonic()
            if started - self.last_key < _QUIET_SECONDS:
                continue
            while monotonic() - started < _SLICE_SECONDS and not self.scene.live.is_counted:
                if long_work := self.scene.live.count_next_block():
                    await in_thread(long_work)
            if self.scene.live.is_counted or started - reported > _REPORT_SECONDS:
                reported = started
                self._show()

    def on_flow_scrolled(self, event: Flow.Scrolled) -> None:
        for view in self._flows:
            if view.top != event.offset:
                view.scroll_to_offset(event.offset)

    def on_token_view_pointed(self, event: TokenView.Pointed) -> None:
        if event.family >= len(self.scene.families):
            return
        if event.clicked:
            self.session.active = self.scene.families[event.family]
        if event.span and event.clicked:
            self.choose(event.span)
        elif event.span:
            start, end = event.span
            self.editor.reveal(start)
            self._light((start, max(end, start + 1)), start, still=self.views[0 if self.is_aligned else event.family])
        else:
            self.scene.lit = self.editor.lit = self._span_at_cursor()
            self._show()

    def choose(self, span: Span) -> None:
        self.editor.place_cursor(span[0])
        self.chosen = self.editor.cursor, max(span[1], self.editor.cursor + 1)
