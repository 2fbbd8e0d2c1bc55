"""What each line of the text costs, to the left of the row that the line starts in."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from inspector.analysis.compare.positions import tokens_starting_in
from inspector.display.cells import Cell
from inspector.display.faces import Face, plain_face
from inspector.display.palette import Ink
from inspector.display.rows import NOWHERE, Row
from inspector.text.buffer import Buffer
from inspector.text.lines import line_from
from inspector.ui.compare.scene import GUTTER_WIDTH, Scene

# A token such as "↵····" keeps a line's indent on the row before, so a row may start this far into its line.
_LONGEST_INDENT = 200
_THOUSAND = 1000


def line_costs(rows: Sequence[Row], scene: Scene, pane_family: int) -> Iterator[Cell]:
    """A cell for each row. A row of a band knows its own family."""
    counted = set()
    for row in rows:
        family = pane_family if row.family is None else row.family
        line_start = _line_opened_by(scene.live.buffer, row)
        text = ""
        if row.cells and line_start is not None and (family, line_start) not in counted:
            counted.add((family, line_start))
            counts = _costs_of_line(scene, line_start)
            text = _brief(counts[family]) if counts else "…"
        yield Cell(_face(text), NOWHERE, NOWHERE, row.start)


@lru_cache(maxsize=256)
def _face(cost: str) -> Face:
    return plain_face(f"{cost} ▏".rjust(GUTTER_WIDTH), Ink.PLAIN, faint=True)


def _costs_of_line(scene: Scene, start: int) -> list[int]:
    """Empty while the line is still to be counted."""
    if start not in scene.line_costs:
        line = line_from(scene.live.buffer, start)
        scene.line_costs[start] = tokens_starting_in(scene.live, line) or []
    return scene.line_costs[start]


def _line_opened_by(buffer: Buffer, row: Row) -> int | None:
    """The start of the row's line, if nothing but an indent comes before the row."""
    earliest = max(row.start - _LONGEST_INDENT, 0)
    line_feed = buffer.data.rfind_line_feed(earliest, row.start)
    if line_feed < 0 and earliest > 0:
        return None
    if buffer.utf8(line_feed + 1, row.start).strip():
        return None
    return line_feed + 1


def _brief(count: int) -> str:
    """
    >>> [_brief(count) for count in (9999, 10_400, 12_600_000)]
    ['9999', '10k', '13M']
    """
    if count < 10 * _THOUSAND:
        return str(count)
    thousands = round(count / _THOUSAND)
    if thousands < _THOUSAND:
        return f"{thousands}k"
    return f"{round(thousands / _THOUSAND)}M"
