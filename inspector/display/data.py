"""Token counts of files."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.compare.costs import ratio_to_fewest
from inspector.analysis.data.count import Tally
from inspector.display.compare.costs import brief_cost, loss_note
from inspector.display.escape import one_line
from inspector.display.palette import Palette
from inspector.display.text import bar, say, table

_BAR_CELLS = 24


def spreadsheet_text(text: str) -> str:
    """A name that a spreadsheet would take for a formula gets an apostrophe."""
    return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + one_line(text)


def count_report(columns: Sequence[str], tallies: Sequence[Tally], total: Tally, palette: Palette) -> RenderableType:
    rows = [_file_row(tally, palette) for tally in tallies]
    rows.append([say(value, "bold") for value in ("total", f"{total.bytes:,}", *map(brief_cost, total.costs))])
    families = [_family_row(name, family, total, palette) for family, name in enumerate(columns)]
    return Group(
        table(["file", ">bytes", *(f">{name}" for name in columns)], rows, palette),
        Text(),
        table(["family", ">tokens", ">bytes a token", ">to the best", ""], families, palette),
    )


def _file_row(tally: Tally, palette: Palette) -> list[object]:
    if tally.skipped:
        return [one_line(tally.name), say(f"skipped: {tally.skipped}", palette.muted)]
    return [one_line(tally.name), tally.bytes, *map(brief_cost, tally.costs)]


def _family_row(name: str, family: int, total: Tally, palette: Palette) -> list[object]:
    cost = total.costs[family]
    ratio = ratio_to_fewest(cost, total.costs)
    loss = say(loss_note(cost.lost) if cost.lost else "", palette.warning)
    if ratio is None:
        return [name, cost.tokens, "–", "–", loss]
    colour = palette.good if ratio == 1 else palette.accent
    length = bar(cost.tokens / max(*total.tokens, 1), _BAR_CELLS, colour)
    return [name, cost.tokens, f"{total.bytes_per_token[family]:.2f}", f"{ratio:.2f}×", Text(" ").join([length, loss])]
