"""Draws the counted rows, sorts and filters them, and opens one on another screen."""

import os
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from inspector import jobs
from inspector.analysis.data.ledger import FIRST_FAMILY, Order
from inspector.analysis.data.sets.layouts import SIDES
from inspector.analysis.data.sets.results import KINDS, FlawKind, RowResult
from inspector.analysis.data.steps import examples_in
from inspector.display.data.lengths import Histogram, LengthsTable
from inspector.display.data.sets import extent, findings, reading_notes
from inspector.display.text import plural, say
from inspector.errors import TokviewError
from inspector.ui.data.columns import ListColumn, columns_of, is_of_a_family, is_sorted_by
from inspector.ui.data.filling import Filling
from inspector.ui.data.panels import row_details, verdict
from inspector.ui.data.row_list import RowList
from inspector.ui.data.subject import SAMPLE_ROWS, DataSubject
from inspector.ui.dialogs.prompts import ask_for_limit, choose
from inspector.ui.messages import FileSent, TextSent
from inspector.ui.navigation import SCREENS, ScreenName
from inspector.ui.notices import tell
from inspector.ui.screen import FAR
from inspector.ui.session import Session
from inspector.ui.widgets.lines import Lines, title_line
from inspector.ui.widgets.report import Report

# From this width on, the histogram and the problems stand beside the list.
_WIDE_COLUMNS = 140
_INVITATION = "Ctrl+L opens your own folder, or a data set in JSONL, JSON, CSV or Parquet."
_ACTIONS_ON_ROWS = ("sort_by_next", "choose_problems", "choose_pair", "flip_order", "count_again")


class DataScreen(DataSubject):
    NAME = ScreenName.DATA
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open_row", "open row", priority=True, tooltip="Open the row in Compare or Chat"),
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
        Binding("ctrl+l", "open_file", "open", priority=True, tooltip="Open a folder or a data set"),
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
        self._title = Lines(id="title")
        self.figures = Report(id="figures")
        self.rows = RowList(self.selection)
        self._side = Report(id="side")
        self._row_title = Lines(id="row-title")
        self.details = Report(id="details")
        self._middle = Horizontal(self.rows, self._side, classes="columns")
        for report in (self.figures, self._side, self.details):
            report.can_focus = False
        self._fetching = self.new_background()
        self._has_told_way_back = False

    def body(self) -> ComposeResult:
        yield from (self._title, self.figures, self._middle, self._row_title, self.details)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "choose_shape":
            return self.first_look is not None
        if action == "stop_counting":
            return self.filling is not None and self.filling.is_running
        name, _, _arguments = action.partition("(")
        if name in _ACTIONS_ON_ROWS:
            return self.filling is not None
        return action not in ("find", "save", "save_as", "next_family")

    # Drawing

    def redraw(self) -> None:
        self.follow_session()
        palette = self.palette
        filling = self.filling
        self._key_bar.update(self.shown_bindings())
        self._title.show(
            [title_line(self._subject_name, self._status, self._title.size.width, palette, is_active=False)]
        )
        self.figures.update(self._figures(filling) if filling else self._instead_of_rows(), palette)
        self.figures.styles.height = self.figures.virtual_size.height
        for part in (self._middle, self._row_title, self.details):
            part.display = filling is not None
        self._side.display = self.size.width >= _WIDE_COLUMNS
        if filling:
            if self._side.display:
                self._side.update(self._beside_rows(filling), palette)
            self._draw_rows()

    @property
    def _subject_name(self) -> str:
        if not self.path:
            return "Data"
        if self.path == SAMPLE_ROWS:
            return "Sample"
        return self.path.absolute().name or str(self.path)

    @property
    def _status(self) -> str:
        filling = self.filling
        if not filling:
            return ""
        notes = [plural(filling.summary.rows, "row")]
        if self.is_folder:
            notes = [plural(filling.summary.lengths[0].rows, "file")]
        if filling.is_running:
            notes.insert(0, f"counting… {filling.share:.0%}")
        if self.shape and self.first_look:
            notes += [self.shape.title, self.first_look.file_format]
        return " · ".join(notes)

    def _instead_of_rows(self) -> RenderableType:
        palette = self.palette
        if not self.path:
            return say(_INVITATION, palette.warning)
        if self.first_look and not self.shape:
            return say("The layout of these rows is not clear. L chooses how to read them.", palette.warning)
        if not self.session.families:
            return say("No family is open yet; Ctrl+O chooses one.", palette.warning)
        return Group(*[say(f"{family.name}: {family.reason}", palette.warning) for family in self.absent])

    def _figures(self, filling: Filling) -> RenderableType:
        palette = self.palette
        is_whole = not filling.is_running and not filling.why_unfinished
        parts: list[RenderableType] = []
        if self.path == SAMPLE_ROWS:
            parts.append(say(_INVITATION, f"bold {palette.accent}"))
        if filling.why_unfinished:
            parts.append(say(f"Not all is counted: {filling.why_unfinished}. R counts again.", palette.warning))
        if filling.summary.problems or (filling.summary.rows and not self.is_folder):
            parts.append(verdict(filling.summary, palette, is_whole=is_whole))
        if notes := " ".join(self._notes(filling)):
            parts.append(say(notes, palette.muted))
        return Group(*parts, LengthsTable(filling.summary, palette, has_sparks=True))

    def _notes(self, filling: Filling) -> list[str]:
        notes = list(reading_notes(self.shape, filling.summary)) if self.shape else []
        notes += [f"{note}." for note in filling.summary.general_notes]
        waiting = [family.name for family in self.absent if family.is_waiting]
        lacking = [family.name for family in self.absent if not family.is_waiting]
        if waiting:
            notes.append(f"Fetching the template of {', '.join(waiting)}.")
        if lacking:
            notes.append(f"No chat template here for {', '.join(lacking)}; Alt+X uses generic ChatML.")
        if self.generic_names:
            notes.append(f"Generic ChatML, not the model's own template, for {', '.join(self.generic_names)}.")
        return notes

    def _beside_rows(self, filling: Filling) -> RenderableType:
        noun = "file" if self.is_folder else "row"
        parts: list[RenderableType] = [Histogram(filling.summary, self.palette, noun)]
        if not self.is_folder:
            parts += [Text(), *findings(filling.summary, self.palette)]
        return Group(*parts)

    def _draw_rows(self) -> None:
        """This is all that moving through the list has to do."""
        if not self.filling:
            return
        palette = self.palette
        selection = self.selection
        names = self.filling.summary.names
        columns = columns_of(self.filling.ledger, names, selection.order, self.rows.room, is_folder=self.is_folder)
        note = self._list_note
        if hidden := len(names) - sum(map(is_of_a_family, columns)):
            note += f" · +{hidden} of the families below"
        self.rows.update("Files" if self.is_folder else "Rows", note, columns, palette)
        row = selection.chosen
        title = self._title_of(row) if row else ""
        self._row_title.show([title_line(title, "", self._row_title.size.width, palette, is_active=False)])
        self.details.update(Group(*row_details(row, names, palette)) if row else Text(), palette)

    @property
    def _list_note(self) -> str:
        selection = self.selection
        place = f"{selection.place + 1:,} of {len(selection):,}" if len(selection) else "none"
        if selection.kinds == KINDS:
            return f"{place} with a problem"
        if selection.kinds:
            return f"{place} with “{selection.kinds[0]}”"
        return place

    def _title_of(self, row: RowResult) -> str:
        if self.is_folder:
            return row.opening
        if row.line:
            return f"Row {row.row:,}, on line {row.line:,}"
        return f"Row {row.row:,}"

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

    def _list_again(self) -> None:
        if self.filling:
            self.selection.start_again(self.filling.ledger)
            self._draw_rows()

    def _sort(self, order: Order) -> None:
        self.selection.order = order
        self._list_again()

    def action_flip_order(self) -> None:
        order = self.selection.order
        self._sort(order._replace(is_descending=not order.is_descending))

    def action_sort_by_next(self, direction: int) -> None:
        """Among all the columns, also those for which there is no room."""
        assert self.filling
        order = self.selection.order
        columns = columns_of(self.filling.ledger, self.filling.summary.names, order, FAR, is_folder=self.is_folder)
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
        self.selection.kinds = kinds
        self._list_again()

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
