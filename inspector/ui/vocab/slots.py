"""The list of slots, and the map of the id range above it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.message import Message

from inspector.analysis.vocab.audit import Status
from inspector.analysis.vocab.browse import Browser, Region
from inspector.analysis.vocab.scripts import SCRIPTS
from inspector.analysis.vocab.training import THRESHOLD, TrainingScores
from inspector.display.palette import TOKEN_COLOURS, Palette
from inspector.display.text import header_text, is_numeric
from inspector.display.vocab import SCORE_HEADER, SlotRow, marked_score_text, slot_headers, slot_row, status_colour
from inspector.ui.widgets.lines import Line, Lines, fitted, title_line

_BARS = " ▂▃▄▅▆▇█"
_HIGHEST_BAR_WITHOUT_A_CANDIDATE = 4
_WHEEL_ROWS = 3
# In the order of `slot_headers`. The columns with None share what the others leave.
_COLUMN_WIDTHS = (7, None, None, 10, None, 17)
_NARROWEST_COLUMN = 4
_POINTER_WIDTH = 1
_SCORE_WIDTH = 8
_WIDE_ENOUGH_TEXT = 16
_NARROWEST_LENDER = 6


@dataclass
class SlotChosen(Message):
    """By its id on the map, or by its place in the list."""

    id: int | None = None
    index: int | None = None


def _column_widths(total: int) -> list[int]:
    """Each column has a space after it."""
    fixed = sum(filter(None, _COLUMN_WIDTHS))
    left_over = total - _POINTER_WIDTH - fixed - len(_COLUMN_WIDTHS)
    share = max(left_over // _COLUMN_WIDTHS.count(None), _NARROWEST_COLUMN)
    return [width or share for width in _COLUMN_WIDTHS]


def _widths_beside_scores(total: int) -> list[int]:
    """Where room is short, the text is not what pays for the scores' column."""
    widths = _column_widths(total - _SCORE_WIDTH)
    text, *others = [column for column, width in enumerate(_COLUMN_WIDTHS) if width is None]
    for column in others:
        loan = min(_WIDE_ENOUGH_TEXT - widths[text], widths[column] - _NARROWEST_LENDER)
        if loan > 0:
            widths[column] -= loan
            widths[text] += loan
    return widths


def _in_columns(values: Sequence[str], widths: Sequence[int], headers: Sequence[str]) -> list[str]:
    cells = []
    for value, width, header in zip(values, widths, headers):
        aligned = value.rjust(width) if is_numeric(header) else value
        cells.append(fitted(aligned, width) + " ")
    return cells


def _padding_row(id: int) -> SlotRow:
    return SlotRow(str(id), text="", hex="", priority="", parents="", status="padding")


def _score_cell(scores: TrainingScores, id: int, palette: Palette) -> Segment:
    colour = palette.warning if scores.is_candidate(id) else palette.muted
    return Segment(marked_score_text(scores, id).rjust(_SCORE_WIDTH), palette.on_base(colour))


def _slot_line(cells: Sequence[str], id: int, status: Status | None, palette: Palette, *, is_chosen: bool) -> Line:
    number, text, data, rank, parents, verdict = cells
    muted = palette.on_base(palette.muted)
    if is_chosen:
        opening = Segment("▶" + number, palette.on_base(palette.warning, bold=True))
    else:
        opening = Segment(" " + number, palette.base)
    # The token's colour stops where its text does.
    token = text.rstrip()
    padding = text.removeprefix(token)
    status_style = muted
    if status:
        status_style = palette.on_base(status_colour(status, palette))
    return [
        opening,
        Segment(token, palette.style(id % TOKEN_COLOURS, lit=is_chosen)),
        Segment(padding + data, muted),
        Segment(rank + parents, palette.base),
        Segment(verdict, status_style),
    ]


class SlotList(Lines):
    # The places in the list of the top row and of the chosen one.
    first = 0
    _index = 0
    in_sight: Sequence[int] = ()
    # With these, there is a column for them, and the ids may run past the vocabulary.
    scores: TrainingScores | None = None

    @property
    def row_count(self) -> int:
        return max(self.size.height - 1, 1)

    def update(
        self,
        browser: Browser,
        status_of: Callable[[int], Status | None],
        ids: Sequence[int],
        index: int,
        palette: Palette,
    ) -> None:
        self._index = index
        self._scroll_to_chosen(len(ids))
        muted = palette.on_base(palette.muted)
        score_header = ""
        widths = _column_widths(self.size.width)
        if self.scores:
            score_header = header_text(SCORE_HEADER).rjust(_SCORE_WIDTH)
            widths = _widths_beside_scores(self.size.width)
        headers = slot_headers(browser.tokenizer)
        header_cells = _in_columns([header_text(header) for header in headers], widths, headers)
        lines = [[Segment(" " + "".join(header_cells) + score_header, muted)]]
        self.in_sight = ids[self.first : self.first + self.row_count]
        for at, id in enumerate(self.in_sight, self.first):
            if id < browser.size:
                status = status_of(id)
                row = slot_row(browser, id, status)
            else:
                status = None
                row = _padding_row(id)
            line = _slot_line(_in_columns(row, widths, headers), id, status, palette, is_chosen=at == index)
            if self.scores:
                line = [*line, _score_cell(self.scores, id, palette)]
            lines.append(line)
        if not ids:
            lines.append([Segment(" No slot fits.", muted)])
        self.show(lines)

    def _scroll_to_chosen(self, slot_count: int) -> None:
        """No further than it takes, and never past the end of the list."""
        latest = min(self._index, slot_count - self.row_count)
        earliest = max(self._index - self.row_count + 1, 0)
        self.first = max(min(self.first, latest), earliest)

    def on_click(self, event: events.Click) -> None:
        self.post_message(SlotChosen(index=self.first + event.y - 1))

    def on_mouse_scroll_down(self) -> None:
        self.first += _WHEEL_ROWS
        self.post_message(SlotChosen(index=self._index + _WHEEL_ROWS))

    def on_mouse_scroll_up(self) -> None:
        self.first = max(self.first - _WHEEL_ROWS, 0)
        self.post_message(SlotChosen(index=self._index - _WHEEL_ROWS))


def _script_styles(palette: Palette) -> dict[str, Style]:
    return {script: palette.on_base(colour) for script, colour in zip(SCRIPTS, palette.chart)}


def _dead_line(regions: Sequence[Region], palette: Palette) -> Line:
    bars = []
    for region in regions:
        # The square root, and rounding up, let even one dead slot show.
        height = math.ceil(math.sqrt(region.dead_share) * (len(_BARS) - 1))
        bars.append(_BARS[height])
    return [Segment("".join(bars), palette.on_base(palette.bad))]


def _training_line(regions: Sequence[Region], palette: Palette) -> Line:
    """The lower a stretch's lowest score, the higher its bar. Only a candidate's is full, so colour is not needed."""
    line = []
    for region in regions:
        lowest = 1.0 if region.lowest_score is None else min(region.lowest_score, 1.0)
        if lowest < THRESHOLD:
            line.append(Segment(_BARS[-1], palette.on_base(palette.warning)))
        else:
            height = round((1 - lowest) * _HIGHEST_BAR_WITHOUT_A_CANDIDATE)
            line.append(Segment(_BARS[height], palette.on_base(palette.rule)))
    return list(Segment.simplify(line))


def _has_scores(regions: Sequence[Region]) -> bool:
    return any(region.lowest_score is not None for region in regions)


def _script_line(regions: Sequence[Region], palette: Palette) -> Line:
    styles = _script_styles(palette)
    line = []
    for region in regions:
        sign = region.script[0] if palette.is_plain else "█"
        line.append(Segment(sign, styles[region.script]))
    return list(Segment.simplify(line))


def _marker_line(regions: Sequence[Region], current: int | None, palette: Palette) -> Line:
    marker = ""
    if current is not None:
        begun = [region for region in regions if region.first_id <= current]
        if begun:
            marker = "▲".rjust(len(begun))
    return [Segment(marker, palette.on_base(palette.warning))]


def _legend_line(regions: Sequence[Region], palette: Palette) -> Line:
    styles = _script_styles(palette)
    muted = palette.on_base(palette.muted)
    swatch = "" if palette.is_plain else "■ "
    line = [Segment("▃ ", palette.on_base(palette.bad)), Segment("dead  ", muted)]
    if _has_scores(regions):
        line = [Segment("█ ", palette.on_base(palette.warning)), Segment("under-trained  ", muted), *line]
    for script in dict.fromkeys(region.script for region in regions):
        line.append(Segment(swatch, styles[script]))
        line.append(Segment(f"{script}  ", muted))
    return line


class IdMap(Lines):
    _regions: Sequence[Region] = ()

    def update(self, title: str, detail: str, regions: Sequence[Region], current: int | None, palette: Palette) -> None:
        """Each stretch of ids has its commonest script's colour or initial, and over it a bar for its dead slots."""
        self._regions = regions
        lines = [
            title_line(title, detail, self.size.width, palette, is_active=False),
            _dead_line(regions, palette),
            _script_line(regions, palette),
            _marker_line(regions, current, palette),
            _legend_line(regions, palette),
        ]
        if _has_scores(regions):
            lines.insert(1, _training_line(regions, palette))
        self.styles.height = len(lines)
        self.show(lines)

    def on_click(self, event: events.Click) -> None:
        if event.x < len(self._regions):
            self.post_message(SlotChosen(id=self._regions[event.x].first_id))
