"""The actions that choose what the Compare screen shows: the view, the detail table, line costs and the limit."""

from inspector.display.cells import View
from inspector.text.buffer import Span
from inspector.ui.choices import next_of
from inspector.ui.compare.layout import DetailWish, Wishes
from inspector.ui.compare.live_view import LiveView
from inspector.ui.notices import tell
from inspector.ui.widgets.flow import TITLE_LINES


class ViewChoices(LiveView):
    def _wish_for(self, wishes: Wishes) -> None:
        self.arranger.wishes = wishes
        self.update()

    def action_show_view(self, name: str) -> None:
        self._wish_for(self.arranger.wishes._replace(view=View(name)))

    def action_cycle_view(self) -> None:
        self.action_show_view(next_of(list(View), self.board.arrangement.view))

    def action_toggle_aligned(self) -> None:
        arrangement = self.board.arrangement
        wishes = self.arranger.wishes._replace(is_aligned=not arrangement.is_aligned)
        if arrangement.view is View.TABLE:
            # A table has a row for each token, and cannot be aligned.
            wishes = wishes._replace(view=None)
        self._wish_for(wishes)

    def action_toggle_detail(self) -> None:
        is_open = self.board.arrangement.detail.height > TITLE_LINES
        wish = DetailWish.FOLDED if is_open else DetailWish.OPEN
        self._wish_for(self.arranger.wishes._replace(detail=wish))

    def jump_with_detail(self, span: Span) -> None:
        """To a disagreement or a flag. The detail table explains it, so that opens if it was only folded for room."""
        self.jump_to(span)
        is_folded = self.board.arrangement.detail.height == TITLE_LINES
        if is_folded and self.arranger.wishes.detail is DetailWish.IF_ROOMY:
            self._wish_for(self.arranger.wishes._replace(detail=DetailWish.IF_POSSIBLE))

    def action_toggle_line_costs(self) -> None:
        self.shows_line_costs = not self.shows_line_costs
        if self.shows_line_costs and self.board.arrangement.view is View.TABLE:
            self.action_show_view(View.TEXT)
        self.update()

    def action_count_changes_from_here(self) -> None:
        self.session.opened_data = self.session.buffer.utf8()
        self.update()

    def action_ask_for_limit(self) -> None:
        from inspector.ui.dialogs.prompts import ask_for_limit

        ask_for_limit(self.app, self.session.limit, self._set_limit)

    def _set_limit(self, limit: int | None) -> None:
        self.session.limit = limit
        self.is_heading_for_limit = self.session.limit is not None
        self.update()

    def action_next_overflow(self) -> None:
        if self.session.limit is None:
            self.action_ask_for_limit()
            return
        spans = sorted(found.span for found in self.scene.overflows if found)
        if spans:
            cursor = self.editor.cursor
            ahead = [span for span in spans if self.session.buffer.character_start(span[0]) > cursor]
            self.jump_to((ahead or spans)[0])
        elif self.scene.live.is_counted:
            tell(self.app, f"No family is over {self.session.limit:,} tokens.")
        else:
            self.is_heading_for_limit = True
