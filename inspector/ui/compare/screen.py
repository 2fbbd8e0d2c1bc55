"""The main screen, and what its keys do."""

import asyncio
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.analysis.compare.seek import NotCounted, Seek, seek_next
from inspector.errors import TokviewError
from inspector.text.buffer import Span
from inspector.ui.compare.disagreements import DisagreementPanel
from inspector.ui.compare.listing import ListState
from inspector.ui.compare.share import SHARING_ACTIONS, Share, choose_what_to_share, share
from inspector.ui.compare.view_choices import ViewChoices
from inspector.ui.families import AuditState
from inspector.ui.messages import TextSent
from inspector.ui.navigation import ScreenName
from inspector.ui.notices import tell
from inspector.ui.session import Session

_SECONDS_BETWEEN_SEARCHES = 0.2


class CompareScreen(ViewChoices):
    NAME = ScreenName.COMPARE
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+n", "next_disagreement", "next difference", tooltip="Next disagreement"),
        Binding("ctrl+o", "app.pick_families", "families", priority=True, tooltip="Add, remove and reorder families"),
        Binding("ctrl+t", "cycle_view", "view", tooltip="Next view: text, ids, bytes, ranks, table"),
        Binding("ctrl+g", "explain", "explain", tooltip="Explain the piece at the cursor"),
        Binding(
            "ctrl+d", "choose_what_to_share", "share", priority=True, tooltip="Copy ids, tokens or Markdown, or export"
        ),
        Binding("ctrl+r", "previous_disagreement", "previous", tooltip="Previous disagreement"),
        Binding(
            "alt+n", "list_disagreements", "list", priority=True, tooltip="List the disagreements, the costliest first"
        ),
        Binding("alt+a", "toggle_aligned", "align", tooltip="Aligned view, or panes"),
        Binding("alt+j", "next_flag", "flag", tooltip="Next flag: a dead slot or an under-trained token"),
        Binding("alt+t", "toggle_detail", show=False, tooltip="Fold or open the table at the cursor"),
        Binding("alt+g", "toggle_line_costs", show=False, tooltip="A gutter with each line's cost, or none"),
        Binding("alt+l", "ask_for_limit", show=False, priority=True, tooltip="Set a limit in tokens"),
        Binding(
            "alt+k", "next_overflow", show=False, priority=True, tooltip="Go to where the next family passes the limit"
        ),
        Binding("shift+tab", "next_family", show=False, tooltip="Make the next family the active one"),
        Binding("f10", "insert_dead_slots", show=False, tooltip="Insert examples of the families' dead slots"),
    ]
    PALETTE_ACTIONS: ClassVar[dict[str, str]] = {
        **SHARING_ACTIONS,
        "Count changes from the text as it is now": "count_changes_from_here",
    }

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._seeking = self.new_background()
        self._sharing = self.new_background()
        self._listing = ListState()
        session.buffer.listeners.append(lambda _change: self._seeking.cancel())
        session.buffer.listeners.append(lambda _change: self._listing.outdate())

    def receive(self, text: str, offset: int, sender: ScreenName) -> None:
        self.editor.set_text(text)
        tell(self.app, "Ctrl+Z brings your own text back.")

    def action_next_disagreement(self) -> None:
        self._go_to(self._seek_from_cursor())

    def action_previous_disagreement(self) -> None:
        self._go_to(self._seek_from_cursor()._replace(backwards=True))

    def action_next_flag(self) -> None:
        self._go_to(self._seek_from_cursor()._replace(wants_flags=True))

    def _seek_from_cursor(self) -> Seek:
        cursor = self.editor.cursor
        is_on_a_find = self.chosen is not None and self.chosen[0] == cursor
        return Seek(cursor, backwards=False, skips_cursor=is_on_a_find)

    def _go_to(self, seek: Seek) -> None:
        self._seeking.cancel()
        try:
            self._arrive(seek, seek_next(self.scene.live, seek))
        except NotCounted:
            self._seeking.start(partial(self._go_far, seek))

    async def _go_far(self, seek: Seek) -> None:
        """It follows the counting, until the cursor moves."""
        live = self.scene.live
        counting = self._counting
        try:
            while self.editor.cursor == seek.cursor and self.scene.live is live:
                try:
                    found = seek_next(live, seek, encodable_bytes=0)
                except NotCounted as waiting:
                    counting.sought = waiting.offset
                    self.show_busy(f"searching… {live.totals.size / len(live.buffer):.0%}")
                    await asyncio.sleep(_SECONDS_BETWEEN_SEARCHES)
                else:
                    self._arrive(seek, found)
                    return
        finally:
            counting.sought = None
            self.show_busy("")

    def _arrive(self, seek: Seek, found: Span | None) -> None:
        if found:
            self.jump_with_detail(found)
        elif not seek.wants_flags:
            tell(self.app, "This text has no disagreements.")
        else:
            tell(self.app, self._missing_audits() or "This text has no flags.")

    def _missing_audits(self) -> str:
        unready = [family for family in self.scene.families if family.audit_state is not AuditState.READY]
        return " ".join(family.why_no_audit for family in unready)

    def action_list_disagreements(self) -> None:
        from inspector.ui.compare.list_dialog import ListDialog

        live = self.scene.live
        if len(self.scene.families) <= 1:
            tell(self.app, "It takes two families to disagree; Ctrl+O adds one.")
        elif live.is_counted and not live.totals.disagreements:
            tell(self.app, "This text has no disagreements.")
        else:
            self.app.push_screen(ListDialog(self.scene, self._listing), self._leave_list)

    def _leave_list(self, chosen: Span | None) -> None:
        if chosen:
            self.jump_with_detail(chosen)

    def on_disagreement_panel_chosen(self, event: DisagreementPanel.Chosen) -> None:
        self.jump_with_detail(event.span)

    def action_insert_dead_slots(self) -> None:
        examples = []
        for family in self.scene.families:
            if family.flagger:
                examples += family.flagger.examples()
        if not examples:
            raise TokviewError(self._missing_audits() or "no open family has a dead slot that text can spell")
        self.editor.action_type("\n".join(examples) + "\n")

    def action_explain(self) -> None:
        if self.is_lagging:
            raise TokviewError("this piece is far too long to explain")
        lit_start, _ = self.scene.lit
        base, block = self.scene.live.block_at(lit_start)
        self.post_message(TextSent(ScreenName.EXPLAIN, block.text, lit_start - base))

    def action_choose_what_to_share(self) -> None:
        choose_what_to_share(self, self.action_share)

    def action_share(self, what: str) -> None:
        self._sharing.start(partial(share, self, Share(what)))
