"""The body of the Data screen: the figures, the list and the chosen row."""

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from inspector.analysis.data.sets.results import KINDS, RowResult
from inspector.display.data.lengths import Histogram, LengthsTable
from inspector.display.data.sets import findings, reading_notes
from inspector.display.text import plural, say
from inspector.ui.data.columns import columns_of, is_of_a_family
from inspector.ui.data.filling import Filling
from inspector.ui.data.panels import row_details, verdict
from inspector.ui.data.row_list import RowList
from inspector.ui.data.subject import SAMPLE_ROWS, DataSubject
from inspector.ui.session import Session
from inspector.ui.widgets.lines import Lines, title_line
from inspector.ui.widgets.report import Report

# From this width on, the histogram and the problems stand beside the list.
_WIDE_COLUMNS = 140
_INVITATION = "Ctrl+L opens your own folder, or a data set in JSONL, JSON, CSV or Parquet."


class DataView(DataSubject):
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

    def body(self) -> ComposeResult:
        yield from (self._title, self.figures, self._middle, self._row_title, self.details)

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
        columns = columns_of(selection, names, self.rows.room, is_folder=self.is_folder)
        note = self._list_note
        if hidden := len(names) - sum(map(is_of_a_family, columns)):
            note += f" · +{hidden} of the families below"
        if selection.baseline:
            note += f" · as multiples of {self._title_of(selection.baseline)}"
        self.rows.update(self._list_title, note, columns, palette)
        row = selection.chosen
        title = self._title_of(row) if row else ""
        self._row_title.show([title_line(title, "", self._row_title.size.width, palette, is_active=False)])
        self.details.update(Group(*row_details(row, names, palette)) if row else Text(), palette)

    @property
    def _lists_folders(self) -> bool:
        return self.filling is not None and self.selection.ledger is self.filling.folders

    @property
    def _list_title(self) -> str:
        if self._lists_folders:
            return "Folders"
        return "Files" if self.is_folder else "Rows"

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
