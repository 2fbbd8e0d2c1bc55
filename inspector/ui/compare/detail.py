"""The table of what each family has at the cursor."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from inspector.analysis.compare.comparison import Comparison, tokens_within
from inspector.analysis.parity.stages import first_stage_between
from inspector.display.escape import code_points, label, one_line
from inspector.display.ranks import priority_text
from inspector.display.vocab import status_name
from inspector.engine.spec import Specials
from inspector.text.buffer import Span
from inspector.ui.compare.scene import Scene
from inspector.ui.families import OpenFamily
from inspector.ui.widgets.lines import Line, Lines, fitted, title_line


class _Column(NamedTuple):
    header: str
    # Of the width, against the other columns' shares.
    share: int


_COLUMNS = (
    _Column("family", 11),
    _Column("token", 13),
    _Column("id", 12),
    _Column("bytes", 15),
    _Column("spelling", 11),
    _Column("rank", 10),
    _Column("code points", 15),
    _Column("slot", 13),
)
_HEADERS = [column.header for column in _COLUMNS]
# The order in which columns get the room that others do not need.
_BORROWERS = [
    _HEADERS.index(header) for header in ("id", "token", "bytes", "rank", "spelling", "code points", "family")
]
_LAST_COLUMN_FROM_WIDTH = 100
# The title, and the headers.
_HEADING_ROWS = 2

_TOKENS_LISTED = 12
_BYTES_OF_A_TOKEN_LISTED = 64
_BYTES_AS_CODE_POINTS = 32

# A little context decides the stage, and keeps finding it quick enough for every key.
_CONTEXT_BEFORE = 120
_LEAST_CONTEXT_BEFORE = 8
_LONGEST_STRETCH = 120
_CONTEXT_AFTER = 24
_first_stage = lru_cache(maxsize=64)(first_stage_between)


class _Entry(NamedTuple):
    """One family's row."""

    cells: list[str]
    has_tokens: bool
    # It takes the place of as many of the last cells as it needs.
    note: str
    note_colour: str


class Detail(Lines):
    @staticmethod
    def full_height(families: int) -> int:
        return _HEADING_ROWS + families

    def update(self, scene: Scene) -> None:
        lit_start, lit_end = scene.lit
        base, block = scene.live.block_at(lit_start)
        span = (lit_start - base, min(lit_end - base, len(block.data)))
        entries = [_entry(scene, block, family, span) for family in range(len(scene.families))]
        table = [entry.cells for entry in entries]
        widths = _widths([_HEADERS, *table], self.size.width)

        palette = scene.look.palette
        headers = " ".join(map(fitted, _HEADERS, widths))
        lines = [
            self._title(scene, base, block, span),
            [Segment(headers, palette.on_base(palette.muted))],
        ]
        for entry in self._fitting(entries, scene.active):
            lines.append(self._row(scene, entry, widths))
        self.show(lines)

    def _fitting(self, entries: list[_Entry], active: int) -> list[_Entry]:
        """If not all fit, the active family is kept in the middle."""
        room = max(self.size.height - _HEADING_ROWS, 1)
        centred = active - room // 2
        latest = len(entries) - room
        first = max(min(centred, latest), 0)
        return entries[first : first + room]

    def _title(self, scene: Scene, base: int, block: Comparison, span: Span) -> Line:
        palette = scene.look.palette
        index = _disagreement_at(block, span)
        if index is None:
            title = "At the cursor"
            detail = f"byte {base + span[0]:,}"
            colour = palette.muted
        else:
            start, end = block.disagreements[index]
            stage = _stage(block, start, end, scene.live.lineup.specials)
            title = f"Disagreement{_place(scene, base, index)}"
            detail = f"{block.kind(start, end)} · first differs in the {stage}"
            colour = palette.warning
        return title_line(title, detail, self.size.width, palette, is_active=False, colour=colour)

    def _row(self, scene: Scene, entry: _Entry, widths: Sequence[int]) -> Line:
        name, *values = [fitted(cell, width) + " " for cell, width in zip(entry.cells, widths)]
        if entry.note:
            room = self.size.width - cell_len(name + entry.note) if entry.has_tokens else 0
            while values and cell_len("".join(values)) > room:
                values.pop()
        palette = scene.look.palette
        return [
            Segment(name, palette.on_base(palette.text, bold=True)),
            Segment("".join(values), palette.base),
            Segment(entry.note, palette.on_base(entry.note_colour)),
        ]


def _entry(scene: Scene, block: Comparison, family: int, span: Span) -> _Entry:
    start, end = span
    palette = scene.look.palette
    tokens = block.tokens[family]
    indexes = tokens_within(tokens, start, end)[:_TOKENS_LISTED]
    ids = [tokens.ids[index] for index in indexes]
    cells = _cells(scene.families[family], ids, escaped=scene.look.escaped)
    if flagger := scene.families[family].flagger:
        for flag in flagger.flags(block.text, tokens):
            if flag.start < end and flag.end > start:
                return _Entry(cells, bool(ids), f"⚑ {flagger.explanation(flag.slot)}", palette.bad)
    if not ids and start < len(block.data):
        return _Entry(cells, bool(ids), "∅ dropped: no token stands for this", palette.muted)
    return _Entry(cells, bool(ids), "", palette.muted)


def _cells(family: OpenFamily, ids: list[int], *, escaped: bool) -> list[str]:
    vocabulary = family.tokenizer.vocabulary
    token_bytes = [vocabulary.bytes_of(id)[:_BYTES_OF_A_TOKEN_LISTED] for id in ids]
    return [
        one_line(family.name),
        "│".join(label(data, escaped) for data in token_bytes),
        " ".join(map(str, ids)),
        "│".join(data.hex(" ") for data in token_bytes),
        " ".join(label(vocabulary.spelling(id)) for id in ids),
        " ".join(priority_text(family.tokenizer, id) for id in ids),
        code_points(b"".join(token_bytes)[:_BYTES_AS_CODE_POINTS]),
        _statuses(family, ids),
    ]


def _statuses(family: OpenFamily, ids: list[int]) -> str:
    if not family.flagger:
        return family.audit_note or "…"
    statuses = dict.fromkeys(map(family.flagger.audit.status, ids))
    return " ".join(map(status_name, statuses))


def _widths(table: Sequence[Sequence[str]], width: int) -> list[int]:
    """Columns keep their places unless one overflows; it then borrows what the others do not need."""
    columns = _COLUMNS if width >= _LAST_COLUMN_FROM_WIDTH else _COLUMNS[:-1]
    all_shares = sum(column.share for column in columns)
    widths = []
    needs = []
    for column, cells in zip(columns, zip(*table)):
        # A space follows each column but the last.
        widths.append(column.share * (width + 1) // all_shares - 1)
        needs.append(max(map(cell_len, cells)) + 1)
    for borrower in _BORROWERS:
        for lender in reversed(range(len(widths))):
            wanted = needs[borrower] - widths[borrower]
            spare = widths[lender] - needs[lender]
            if wanted > 0 and spare > 0:
                loan = min(wanted, spare)
                widths[borrower] += loan
                widths[lender] -= loan
    return widths


def _disagreement_at(block: Comparison, span: Span) -> int | None:
    lit_start, lit_end = span
    for index, (start, end) in enumerate(block.disagreements):
        if start < lit_end and end > lit_start:
            return index
    return None


def _place(scene: Scene, base: int, index: int) -> str:
    """As in " 3 of 12", once the text before it is counted."""
    before = scene.live.totals_between(0, base)
    if before is None:
        return ""
    place = f" {before.disagreements + index + 1:,} of {scene.live.totals.disagreements:,}"
    return place if scene.live.is_counted else f"{place}…"


def _stage(block: Comparison, start: int, end: int, specials: Specials) -> str:
    data = block.data
    # The context goes back to the start of a line, if there is one at a fitting distance.
    latest_start = max(start - _LEAST_CONTEXT_BEFORE, 0)
    line_start = data.rfind(b"\n", 0, latest_start) + 1
    context_start = max(start - _CONTEXT_BEFORE, line_start)
    size = min(end - start, _LONGEST_STRETCH)
    before = data[context_start:start].decode(errors="ignore")
    rest = data[start : start + size + _CONTEXT_AFTER].decode(errors="ignore")
    offset = len(before.encode())
    return _first_stage(tuple(block.tokenizers), before + rest, offset, offset + size, specials)
