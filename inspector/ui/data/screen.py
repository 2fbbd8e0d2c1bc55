"""The Data screen, and what its keys do."""

import os
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector import jobs
from inspector.analysis.data.ledger import FIRST_FAMILY, Order
from inspector.analysis.data.sets.layouts import SIDES
from inspector.analysis.data.sets.results import KINDS, FlawKind, RowResult
from inspector.analysis.data.steps import examples_in
from inspector.display.data.sets import extent
from inspector.display.text import plural
from inspector.errors import TokviewError
from inspector.ui.data.columns import ListColumn, columns_of, is_sorted_by
from inspector.ui.data.row_list import RowList
from inspector.ui.data.view import DataView
from inspector.ui.dialogs.prompts import ask_for_limit, choose
from inspector.ui.messages import FileSent, TextSent
from inspector.ui.navigation import SCREENS, ScreenName
from inspector.ui.notices import tell
from inspector.ui.screen import FAR
from inspector.ui.session import Session
from inspector.ui.widgets.lines import title_line

_ACTIONS_ON_ROWS = ("sort_by_next", "choose_problems", "choose_pair", "flip_order", "toggle_baseline", "count_again")


class DataScreen(DataView):
    NAME = ScreenName.DATA
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open_row", "open", priority=True, tooltip="Open the row in Compare or Chat"),
        Binding("x", "stop_counting", "stop", tooltip="Stop counting"),
        Binding("right", "sort_by_next(1)", "sort", key_display="←→", tooltip="Sort by another column"),
        Binding("left", "sort_by_next(-1)", show=False),
        Binding(
            "exclamation_mark",
            "choose_problems",
            "problems",
            key_display="!",
            priority=True,
            tooltip="List only the rows with problems",
        ),
        Binding("d", "choose_pair", "differ", priority=True, tooltip="Sort by where two families differ most"),
        Binding("b", "toggle_baseline", "baseline", tooltip="Show counts as multiples of this row's, or stop"),
        Binding("t", "toggle_folders", "totals", tooltip="List the totals by folder, or the files"),
        Binding("ctrl+l", "open_file", "other data", priority=True, tooltip="Open a folder or a data set"),
        Binding("alt+l", "ask_for_limit", "limit", priority=True, tooltip="Set a limit in tokens"),
        Binding("l", "choose_shape", "layout", priority=True, tooltip="Read the rows in another layout, or by a field"),
        Binding("alt+o", "flip_order", "reverse", tooltip="Reverse the order"),
        Binding("r", "count_again", "recount", tooltip="Read and count again"),
        Binding("alt+x", "toggle_generic", show=False, tooltip="Generic ChatML for the families with no template"),
        Binding("up,ctrl+r", "move(-1)", show=False, tooltip="Previous row"),
        Binding("down,ctrl+n", "move(1)", show=False, tooltip="Next row"),
        Binding("pageup", "turn_page(-1)", show=False),
        Binding("pagedown", "turn_page(1)", show=False),
        Binding("home,ctrl+home", f"move({-FAR})", show=False, tooltip="First row"),
        Binding("end,ctrl+end", f"move({FAR})", show=False, tooltip="Last row"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._fetching = self.new_background()
        self._has_told_way_back = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "choose_shape":
            return self.first_look is not None
        if action == "stop_counting":
            return self.filling is not None and self.filling.is_running
        if action == "toggle_folders":
            return self.filling is not None and self.filling.folders is not None
        name, _, _arguments = action.partition("(")
        if name in _ACTIONS_ON_ROWS:
            return self.filling is not None
        return action not in ("find", "save", "save_as", "next_family")

    # Moving

    def action_move(self, rows: int) -> None:
        self.selection.move_to(self.selection.place + rows)
        self._draw_rows()

    def action_turn_page(self, direction: int) -> None:
        self._scroll(direction * self.rows.row_count)

    def _scroll(self, rows: int) -> None:
        self.selection.top += rows
        self.action_move(rows)

    def on_row_list_wheeled(self, event: RowList.Wheeled) -> None:
        self._scroll(event.rows)

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.action_move(event.place - self.selection.place)
        if event.is_double:
            self.action_open_row()

    # Sorting and filtering

    def action_toggle_folders(self) -> None:
        assert self.filling and self.filling.folders is not None
        self.selection.kinds = ()
        self.selection.start_again(self.filling.ledger if self._lists_folders else self.filling.folders)
        self._draw_rows()

    def action_toggle_baseline(self) -> None:
        selection = self.selection
        selection.baseline = None if selection.baseline else selection.chosen
        self._draw_rows()

    def _sort(self, order: Order) -> None:
        self.selection.order = order
        self.selection.start_again(self.selection.ledger)
        self._draw_rows()

    def action_flip_order(self) -> None:
        order = self.selection.order
        self._sort(order._replace(is_descending=not order.is_descending))

    def action_sort_by_next(self, direction: int) -> None:
        """Among all the columns, also those for which there is no room."""
        assert self.filling
        order = self.selection.order
        columns = columns_of(self.selection, self.filling.summary.names, FAR, is_folder=self.is_folder)
        sortable = [column for column in columns if column.order]
        place = [is_sorted_by(column, order) for column in sortable].index(True)
        self._sort_by(sortable[(place + direction) % len(sortable)])

    def on_row_list_header_clicked(self, event: RowList.HeaderClicked) -> None:
        self._sort_by(event.column)

    def _sort_by(self, column: ListColumn) -> None:
        if is_sorted_by(column, self.selection.order):
            self.action_flip_order()
        elif column.order:
            self._sort(column.order)

    def action_choose_pair(self) -> None:
        assert self.filling
        pairs = {}
        for (one, name), (other, other_name) in combinations(enumerate(self.filling.summary.names, FIRST_FAMILY), 2):
            pairs[Order(one, is_descending=True, against=other)] = f"{name} and {other_name}"
        if not pairs:
            self.show_error(TokviewError("it takes two families to differ; Ctrl+O adds one"))
        elif len(pairs) == 1:
            self._sort(next(iter(pairs)))
        else:
            choose(self.app, "Where do these two differ most?", pairs, self._sort, self.selection.order)

    def action_choose_problems(self) -> None:
        assert self.filling
        summary = self.filling.summary
        filters: dict[tuple[str, ...], str] = {(): f"every row · {summary.rows:,}"}
        filters[KINDS] = f"any problem · {plural(summary.rows_with_problems, 'row')}"
        for finding in summary.problems:
            filters[(finding.kind,)] = f"{finding.kind} · {extent(finding, summary)}"
        # Enter then turns the filter on, or off again.
        offered = () if self.selection.kinds else KINDS
        choose(self.app, "List", filters, self._filter, offered)

    def _filter(self, kinds: tuple[str, ...]) -> None:
        assert self.filling
        self.selection.kinds = kinds
        self.selection.start_again(self.filling.ledger)
        self._draw_rows()

    def action_ask_for_limit(self) -> None:
        ask_for_limit(self.app, self.session.limit, self._set_limit)

    def _set_limit(self, limit: int | None) -> None:
        self.session.limit = limit
        self.update()

    # Opening a row

    def action_open_row(self) -> None:
        row = self.selection.chosen
        if self.path and self.filling and row:
            self._fetching.start(partial(self._open_row, self.path, row))

    async def _open_row(self, path: Path, row: RowResult) -> None:
        for problem in row.problems:
            if problem.kind in (FlawKind.BROKEN, FlawKind.SKIPPED):
                raise TokviewError(f"this cannot be opened ({problem.kind}): {problem.detail}")
        if self._lists_folders:
            self.open(Path(os.fsdecode(row.path)))
            return
        if not self.shape:
            self._leave_with(FileSent(Path(os.fsdecode(row.path))))
            return
        if self.has_changed_on_disk:
            self.action_count_again()
            raise TokviewError(f"{path.name} has changed, so its rows are being counted again")
        self._row_title.show([title_line("Reading the row…", "", self._row_title.size.width, self.palette)])
        try:
            texts = await jobs.start(examples_in, path, row.row, self.shape)
        finally:
            self._draw_rows()
        if not self.is_current:
            return
        send = partial(self._send, ScreenName.CHAT if self.shape.is_chat else ScreenName.COMPARE)
        if len(texts) == 1:
            send(*texts)
        else:
            choose(self.app, "Open which side?", dict(enumerate(SIDES)), lambda side: send(texts[side]))

    def _send(self, destination: ScreenName, text: str) -> None:
        self._leave_with(TextSent(destination, text))

    def _leave_with(self, message: FileSent | TextSent) -> None:
        if not self._has_told_way_back:
            self._has_told_way_back = True
            tell(self.app, f"{SCREENS[self.NAME].key_name} goes back to the list.")
        self.post_message(message)
