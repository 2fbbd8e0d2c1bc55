"""The list of disagreements: the kinds, the table, and under it the chosen finding in full and in its context."""

from typing import ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from inspector import jobs
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.survey import Group, survey_text
from inspector.display.escape import label, one_line
from inspector.display.palette import Ink
from inspector.display.text import bar, plural
from inspector.errors import TokviewError
from inspector.text.buffer import Span
from inspector.text.lines import LineCounter
from inspector.ui.background import Background, watched
from inspector.ui.compare.findings import FindingsTable, cut_of, short_name
from inspector.ui.compare.listing import ListState
from inspector.ui.compare.scene import Scene
from inspector.ui.dialogs.basic import Dialog
from inspector.ui.notices import complain
from inspector.ui.screen import FAR
from inspector.ui.widgets.lines import Line, Lines, fitted, fitted_line, ruled

# So little is surveyed sooner than a job could start.
_SURVEYED_HERE_BYTES = 8000
_WIDEST = 170
_PROGRESS_WIDTH = 30
_WHEEL_ROWS = 3
# The kinds, and the names of the columns.
_LINES_ABOVE = 2
# The chosen finding's title, and its context.
_LINES_BELOW = 2
_BORDER_LINES = 2
# Each family gets a line of its own under the table, if that leaves the table this many.
_FEWEST_ROWS = 6
_LONGEST_NAME = 14
_CONTEXT_BEFORE_BYTES = 24
_CONTEXT_BYTES = 240


class ListDialog(Dialog[Span]):
    """Its answer is the place to go to. The part of a line that can be clicked has an action in its style's `meta`."""

    HINT = "enter go · ←→ occurrence · tab next kind · esc close"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,ctrl+r", "move(-1)"),
        Binding("down,ctrl+n", "move(1)"),
        Binding("pageup", "turn_page(-1)"),
        Binding("pagedown", "turn_page(1)"),
        Binding("home", f"move({-FAR})"),
        Binding("end", f"move({FAR})"),
        Binding("left", "step_occurrence(-1)"),
        Binding("right", "step_occurrence(1)"),
        Binding("tab", "next_kind"),
        Binding("enter", "go"),
        Binding("alt+n", "close"),
    ]

    def __init__(self, scene: Scene, listing: ListState) -> None:
        super().__init__("Disagreements, the costliest first")
        self._scene = scene
        self._palette = scene.look.palette
        self._listing = listing
        self._page = Lines()
        self._line_counter = LineCounter(scene.live.buffer)
        self._surveying = Background(self, self._fail)
        self._share_done = 0.0

    def contents(self) -> ComposeResult:
        yield self._page

    def on_mount(self) -> None:
        frame = self.query_one(Vertical).styles
        frame.width = "100%"
        frame.max_width = _WIDEST
        frame.max_height = "100%"
        self._page.styles.height = "1fr"
        self._fit_frame()
        if self._listing.source is not self._scene.live:
            self._surveying.start(self._survey)

    # Surveying

    @property
    def _has_rows(self) -> bool:
        return self._listing.source is self._scene.live and bool(self._listing.rows)

    async def _survey(self) -> None:
        live = self._scene.live
        # Without the flaggers, which the job would have to build for nothing.
        lineup = Lineup(live.lineup.tokenizers, live.lineup.specials, live.lineup.add_special)
        data = live.buffer.utf8()
        if len(live.buffer) <= _SURVEYED_HERE_BYTES:
            groups = survey_text(data, lineup)
        else:
            groups = await watched(jobs.start(survey_text, data, lineup, jobs.report), self._show_headway)
        self._listing.take(live, groups)
        self._fit_frame()
        self._draw()

    def _show_headway(self, headway: jobs.Headway) -> None:
        self._share_done = headway.share or 0.0
        self._draw()

    def _fail(self, error: TokviewError) -> None:
        complain(self.app, error)
        self.action_close()

    # Drawing

    def _fit_frame(self) -> None:
        lines = 1
        if self._has_rows:
            rows = max(len(self._listing.rows), _FEWEST_ROWS)
            lines = _LINES_ABOVE + rows + _LINES_BELOW + len(self._scene.families)
        self.query_one(Vertical).styles.height = lines + _BORDER_LINES

    def on_lines_resized(self) -> None:
        self._draw()

    @property
    def _room(self) -> int:
        """For the table's rows."""
        room = self._page.size.height - _LINES_ABOVE - _LINES_BELOW
        beside_cuts = room - len(self._scene.families)
        return beside_cuts if beside_cuts >= _FEWEST_ROWS else max(room, 1)

    def _draw(self) -> None:
        if not self._has_rows:
            self._page.show([self._status()])
            return
        self._listing.scroll_to_chosen(self._room)
        self._page.show([self._kinds(), *self._table(), self._chosen_title(), self._context_line(), *self._cuts()])

    def _status(self) -> Line:
        palette = self._palette
        if self._listing.source is self._scene.live:
            return [Segment("This text has no disagreements.", palette.base)]
        done = bar(self._share_done, _PROGRESS_WIDTH, "").plain
        return [
            Segment("Listing… ", palette.base),
            Segment(done.ljust(_PROGRESS_WIDTH, "░"), palette.on_base(palette.accent)),
            Segment(f" {self._share_done:.0%} · esc cancels", palette.on_base(palette.muted)),
        ]

    def _kinds(self) -> Line:
        palette = self._palette
        line = []
        for number, group in enumerate(self._listing.groups):
            style = palette.on_base(palette.muted)
            if number == self._listing.group_number:
                style = palette.on_base(palette.accent, bold=True) + Style(underline=True)
            line.append(_button(f"{short_name(group)} {group.occurrences:,}", style, f"choose_kind({number})"))
            line.append(Segment("  ", palette.base))
        width = self._page.size.width
        legend = "cost: most tokens less fewest"
        spare = width - Segment.get_line_length(line)
        if spare >= len(legend):
            line.append(Segment(legend.rjust(spare), palette.on_base(palette.muted)))
        return fitted_line(line, width, palette)

    def _table(self) -> list[Line]:
        listing = self._listing
        table = FindingsTable(self._scene, listing.groups, self._page.size.width)
        place = listing.index - listing.group_number
        title = f"{place:,} of {len(listing.rows) - len(listing.groups):,}"
        lines = [table.header(title if len(title) <= table.label_width else f"{place:,}")]
        for index in range(listing.top, listing.top + self._room):
            if index >= len(listing.rows):
                lines.append([])
            elif isinstance(row := listing.rows[index], Group):
                lines.append(table.heading(row))
            else:
                lines.append(table.row(row, is_marked=index == listing.index))
        return lines

    def _chosen_title(self) -> Line:
        palette = self._palette
        finding = self._listing.finding
        occurrence = self._listing.occurrence
        line_number = self._line_counter.line_at(finding.starts[occurrence])
        left = [
            Segment("─ ", palette.on_base(palette.rule)),
            Segment(f"Line {line_number:,}", palette.on_base(palette.text, bold=True)),
            Segment(f" · {finding.kind}", palette.on_base(palette.warning)),
        ]
        right = []
        if len(finding.starts) > 1:
            arrow_style = palette.on_base(palette.accent, bold=True)
            right = [
                _button(" ← ", arrow_style, "step_occurrence(-1)"),
                Segment(f"occurrence {occurrence + 1:,} of {len(finding.starts):,}", palette.base),
                _button(" → ", arrow_style, "step_occurrence(1)"),
            ]
        return ruled(left, right, self._page.size.width, palette)

    def _context_line(self) -> Line:
        palette = self._palette
        buffer = self._scene.live.buffer
        escaped = self._scene.look.escaped
        start, end = self._listing.finding.span(self._listing.occurrence)
        first = buffer.character_start(max(start - _CONTEXT_BEFORE_BYTES, 0))
        start = buffer.character_start(start)
        last = buffer.character_start(min(start + _CONTEXT_BYTES, len(buffer)))
        end = min(buffer.character_end(end), last)
        before = ("…" if first else "") + label(buffer.text(first, start), escaped)
        after = label(buffer.text(end, last), escaped) + ("…" if last < len(buffer) else "")
        line = [
            _button(before, palette.on_base(palette.muted), "go"),
            _button(label(buffer.text(start, end), escaped), palette.style(Ink.PLAIN, lit=True), "go"),
            _button(after, palette.on_base(palette.muted), "go"),
        ]
        return fitted_line(line, self._page.size.width, palette)

    def _cuts(self) -> list[Line]:
        palette = self._palette
        finding = self._listing.finding
        names = [one_line(family.name) for family in self._scene.families]
        name_width = min(max(map(cell_len, names)), _LONGEST_NAME) + 1
        count_width = len(plural(max(finding.counts), "token")) + 2
        room = self._page.size.width - name_width - count_width
        lines = []
        for family, count in enumerate(finding.counts):
            name = Segment(fitted(names[family], name_width - 1) + " ", palette.on_base(palette.text, bold=True))
            spent = Segment(plural(count, "token").ljust(count_width), palette.on_base(palette.muted))
            lines.append([name, spent, *cut_of(finding, family, self._scene, room)])
        return lines

    # Keys and the mouse

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._has_rows or action == "close"

    def action_move(self, rows: int) -> None:
        self._listing.move(rows)
        self._draw()

    def action_turn_page(self, direction: int) -> None:
        self._scroll(direction * self._room)

    def _scroll(self, rows: int) -> None:
        if self._has_rows:
            self._listing.top += rows
            self.action_move(rows)

    def action_step_occurrence(self, step: int) -> None:
        self._listing.step_occurrence(step)
        self._draw()

    def action_next_kind(self) -> None:
        self.action_choose_kind(self._listing.group_number + 1)

    def action_choose_kind(self, number: int) -> None:
        self._listing.choose_group(number)
        self._draw()

    def action_go(self) -> None:
        self.action_close(self._listing.finding.span(self._listing.occurrence))

    def on_mouse_scroll_down(self) -> None:
        self._scroll(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-_WHEEL_ROWS)

    def on_click(self, event: events.Click) -> None:
        if event.widget is not self._page or not self._has_rows:
            return
        row = event.screen_y - self._page.region.y - _LINES_ABOVE
        if action := event.style.meta.get("action"):
            self.call_later(self.run_action, action)
        elif 0 <= row < min(self._room, len(self._listing.rows) - self._listing.top):
            self._listing.choose(self._listing.top + row)
            self.action_go()


def _button(text: str, style: Style, action: str) -> Segment:
    return Segment(text, style + Style.from_meta({"action": action}))
