"""A row's tokens side by side, with what belongs to each standing under it."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.style import Style

from inspector.analysis.decode.decoding import DecodedRow
from inspector.analysis.decode.ids import DecodedId, IdKind
from inspector.display.escape import label
from inspector.display.palette import QUIET_INKS, SPECIAL_INKS, STRONG_INKS, UNKNOWN_INKS, Palette
from inspector.text.pasted_ids.found import IGNORE_INDEX

_GUTTER = 7
_NO_TOKEN = "∅"
_FLAG = "▲"


class _StripCell(NamedTuple):
    text: str
    style: Style


class TokenStrip:
    """Trained tokens take the strong shades, as disagreements do in Compare, and the others the quiet ones."""

    def __init__(self, row: DecodedRow, palette: Palette) -> None:
        self._row = row
        self._palette = palette
        self._muted = Style(color=palette.muted)
        self._flagged: set[int] = set()
        for problem in row.problems:
            self._flagged.update(problem.indexes)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = max(options.max_width - _GUTTER, 1)
        lines = self._lines()
        widths = []
        for column in zip(*lines.values()):
            widths.append(min(max(cell_len(cell.text) for cell in column), room))
        for span in _wrapped(widths, room):
            if span.start:
                yield Segment.line()
            for name, cells in lines.items():
                if any(cells[at].text for at in span):
                    yield Segment(name.ljust(_GUTTER), self._muted)
                    yield from self._drawn(cells, widths, span)

    def _drawn(self, cells: list[_StripCell], widths: list[int], span: range) -> Iterator[Segment]:
        for at in span:
            if at != span.start:
                yield Segment(" ")
            yield Segment(set_cell_size(cells[at].text, widths[at]), cells[at].style)
        yield Segment.line()

    def _lines(self) -> dict[str, list[_StripCell]]:
        given = self._row.given
        entries = self._row.decoded.by_id
        lines = {
            "token": [self._token(at, entry) for at, entry in enumerate(entries)],
            "id": [_StripCell(str(id), self._muted) for id in given.ids],
        }
        if given.labels is not None:
            lines["label"] = [self._number(value, is_off=value == IGNORE_INDEX) for value in given.labels]
        if given.mask is not None:
            lines["mask"] = [self._number(value, is_off=value == 0) for value in given.mask]
        # Most ids emit just their token, so this line shows only those that take part in a character.
        lines["emits"] = [_StripCell(_emitted_otherwise(entry), Style()) for entry in entries]
        lines["held"] = [_StripCell(entry.held.hex(" "), self._muted) for entry in entries]
        warning = Style(color=self._palette.bad)
        lines[""] = [_StripCell(_FLAG if at in self._flagged else "", warning) for at in range(len(entries))]
        return lines

    def _number(self, value: int, *, is_off: bool) -> _StripCell:
        return _StripCell(str(value), self._muted if is_off else Style())

    def _token(self, at: int, entry: DecodedId) -> _StripCell:
        labels = self._row.given.labels
        is_trained = labels is not None and labels[at] != IGNORE_INDEX
        text = label(entry.bytes) or _NO_TOKEN
        if entry.kind in (IdKind.PADDING, IdKind.IGNORED):
            return _StripCell(text, self._muted)
        inks: tuple[int, ...] = QUIET_INKS
        if not entry.bytes:
            inks = UNKNOWN_INKS
        elif is_trained:
            inks = STRONG_INKS
        elif entry.kind is IdKind.SPECIAL:
            inks = SPECIAL_INKS
        return _StripCell(text, self._palette.style(inks[at % 2]))


def _emitted_otherwise(entry: DecodedId) -> str:
    try:
        entry.bytes.decode()
    except UnicodeDecodeError:
        return label(entry.emitted)
    return ""


def _wrapped(widths: list[int], room: int) -> Iterator[range]:
    """The columns of each line, with a space between neighbours."""
    start = 0
    used = 0
    for at, width in enumerate(widths):
        if used + width > room:
            yield range(start, at)
            start = at
            used = 0
        used += width + 1
    yield range(start, len(widths))
