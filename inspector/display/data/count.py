"""Token counts of files."""

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.compare.costs import ratio_to_fewest
from inspector.analysis.data.tallies import Counts, Tally
from inspector.display.compare.costs import brief_cost, loss_note
from inspector.display.escape import one_line
from inspector.display.palette import Palette
from inspector.display.text import bar, say, table

_BAR_CELLS = 24
_FORMULA_STARTS = ("=", "+", "-", "@")


def spreadsheet_text(text: str) -> str:
    """A name that a spreadsheet would take for a formula gets an apostrophe."""
    if text.lstrip().startswith(_FORMULA_STARTS):
        return "'" + one_line(text)
    return one_line(text)


def count_report(counts: Counts, palette: Palette) -> RenderableType:
    file_headers = ["file", ">bytes"]
    family_rows = []
    for column, name in enumerate(counts.columns):
        file_headers.append(f">{name}")
        family_rows.append(_family_row(name, column, counts.total, palette))
    file_rows = [_file_row(tally, palette) for tally in counts.files]
    file_rows.append(_total_row(counts.total))
    return Group(
        table(file_headers, file_rows, palette),
        Text(),
        table(["family", ">tokens", ">bytes a token", ">to the best", ""], family_rows, palette),
    )


def _file_row(tally: Tally, palette: Palette) -> list[object]:
    name = one_line(tally.name)
    if tally.skipped:
        return [name, say(f"skipped: {tally.skipped}", palette.muted)]
    return [name, tally.bytes, *map(brief_cost, tally.costs)]


def _total_row(total: Tally) -> list[object]:
    cells = ["total", f"{total.bytes:,}", *map(brief_cost, total.costs)]
    return [say(cell, "bold") for cell in cells]


def _family_row(name: str, column: int, total: Tally, palette: Palette) -> list[object]:
    cost = total.costs[column]
    loss = Text()
    if cost.lost:
        loss = say(loss_note(cost.lost), palette.warning)
    ratio = ratio_to_fewest(cost, total.costs)
    if ratio is None:
        return [name, cost.tokens, "–", "–", loss]
    colour = palette.good if ratio == 1 else palette.accent
    share_of_most = cost.tokens / max(*total.tokens, 1)
    picture = Text(" ").join([bar(share_of_most, _BAR_CELLS, colour), loss])
    bytes_per_token = total.bytes_per_token[column]
    return [name, cost.tokens, f"{bytes_per_token:.2f}", f"{ratio:.2f}×", picture]
