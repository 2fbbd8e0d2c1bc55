"""Token counts of files."""

import os
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.compare.costs import ratio_to_fewest
from inspector.analysis.data.baseline import standing_of, winners
from inspector.analysis.data.limits import Budget
from inspector.analysis.data.tallies import Counts, Tally
from inspector.display.compare.costs import brief_cost, loss_note
from inspector.display.data.baseline import best_first, multiple_texts, ratio_text, verdict
from inspector.display.data.limits import limit_verdict, marked, overruns
from inspector.display.data.sheet import Sheet, SheetCell
from inspector.display.data.skipped import shown_name, skipped_table
from inspector.display.escape import one_line
from inspector.display.palette import Palette
from inspector.display.text import bar, plural, say, table

_BAR_CELLS = 24
_FEWEST = "*"
_FORMULA_STARTS = ("=", "+", "-", "@")


def spreadsheet_text(text: str) -> str:
    """A name that a spreadsheet would take for a formula gets an apostrophe."""
    if text.lstrip().startswith(_FORMULA_STARTS):
        return "'" + one_line(text)
    return one_line(text)


def count_report(counts: Counts, palette: Palette, budget: Budget | None = None) -> RenderableType:
    """The answer comes last, where it is still on the screen after a long list."""
    sheets = _Sheets(counts, palette, budget)
    parts = [sheets.translations(counts.baseline) if counts.baseline else sheets.files()]
    if len(counts.folders) > 1:
        parts.append(sheets.folders())
    if counts.skipped:
        parts.append(skipped_table(counts, palette))
    if counts.baseline:
        parts.append(_standings(counts, counts.baseline, palette))
    else:
        parts.append(_families(counts, palette))
    if budget:
        lines = [say(f"  {one_line(name)}: {what}") for name, what in overruns(counts, budget)]
        colour = palette.bad if lines else palette.good
        parts.append(Group(say(limit_verdict(counts, budget), f"bold {colour}"), *lines))

    spaced = [parts[0]]
    for part in parts[1:]:
        spaced += [Text(), part]
    return Group(*spaced)


class _Sheets:
    def __init__(self, counts: Counts, palette: Palette, budget: Budget | None) -> None:
        self._counts = counts
        self._palette = palette
        self._budget = budget
        self._families = list(map(one_line, counts.columns))

    def files(self) -> RenderableType:
        rows = []
        for tally in self._counts.counted:
            rows.append([SheetCell(one_line(tally.name)), SheetCell(f"{tally.bytes:,}"), *self._costs(tally)])
        total = self._counts.total
        rows.append(_in_bold([SheetCell("total"), SheetCell(f"{total.bytes:,}"), *self._costs(total, is_sum=True)]))
        return Sheet(["file", "bytes", *self._families], rows, self._palette)

    def folders(self) -> RenderableType:
        rows = []
        for tally in self._counts.folders:
            sizes = [SheetCell(f"{tally.file_count:,}"), SheetCell(f"{tally.bytes:,}")]
            rows.append([SheetCell(shown_name(tally)), *sizes, *self._costs(tally, is_sum=True)])
        return Sheet(["folder", "files", "bytes", *self._families], rows, self._palette)

    def translations(self, baseline: Tally) -> RenderableType:
        files = self._counts.counted
        folder = _shared_folder(files)
        all_multiples = [multiple_texts(tally, baseline) for tally in files]
        widths = [max(map(len, column)) for column in zip(*all_multiples)]
        rows = []
        for tally, texts in zip(files, all_multiples):
            name = SheetCell(one_line(tally.name.removeprefix(folder)), "bold" if tally is baseline else "")
            aligned = [text.rjust(width) for text, width in zip(texts, widths)]
            rows.append([name, *self._translation_cells(tally, aligned)])
        total = [SheetCell("total")]
        for column, is_over in enumerate(self._over(self._counts.total, is_sum=True)):
            tokens = marked(f"{self._counts.total.tokens[column]:,}", is_over=is_over)
            loss = "+ loss" if self._counts.total.lost[column] else ""
            total.append(SheetCell(f"{tokens} {loss:>{widths[column]}} "))
        rows.append(_in_bold(total))

        key = f"Tokens, and their multiple of {one_line(baseline.name.removeprefix(folder))}'s in that family."
        if len(self._families) > 1:
            key += f" {_FEWEST} is a row's fewest."
        parts: list[RenderableType] = [say(key, self._palette.muted)]
        if folder:
            parts.append(say(f"In {one_line(folder)}", self._palette.muted))
        headers = [f"{family} " for family in self._families]
        return Group(*parts, Text(), Sheet(["file", *headers], rows, self._palette))

    def _translation_cells(self, tally: Tally, multiples: Sequence[str]) -> list[SheetCell]:
        cells = []
        for cost, multiple, is_winner, is_over in zip(tally.costs, multiples, winners(tally), self._over(tally)):
            sign = " "
            style = self._style(is_over=is_over, is_lossy=cost.lost > 0)
            if is_winner and len(self._families) > 1:
                sign = _FEWEST
                style = style or f"bold {self._palette.good}"
            tokens = marked(f"{cost.tokens:,}", is_over=is_over)
            cells.append(SheetCell(f"{tokens} {multiple}{sign}", style))
        return cells

    def _costs(self, tally: Tally, *, is_sum: bool = False) -> list[SheetCell]:
        cells = []
        for cost, is_over in zip(tally.costs, self._over(tally, is_sum=is_sum)):
            style = self._style(is_over=is_over, is_lossy=cost.lost > 0)
            cells.append(SheetCell(marked(brief_cost(cost), is_over=is_over), style))
        return cells

    def _over(self, tally: Tally, *, is_sum: bool = False) -> list[bool]:
        if self._budget is None:
            return [False] * len(tally.costs)
        return self._budget.over(tally, is_sum=is_sum)

    def _style(self, *, is_over: bool, is_lossy: bool) -> str:
        if is_over:
            return self._palette.bad
        return self._palette.warning if is_lossy else ""


def _in_bold(cells: Sequence[SheetCell]) -> list[SheetCell]:
    return [SheetCell(cell.text, f"bold {cell.style}") for cell in cells]


def _shared_folder(files: Sequence[Tally]) -> str:
    """With its final slash. It is said once, to leave room for the families."""
    shared = os.path.commonprefix([tally.name for tally in files])  # noqa: RUF071 - cut back to a separator below
    return shared[: shared.rfind(os.sep) + 1]


def _standings(counts: Counts, baseline: Tally, palette: Palette) -> RenderableType:
    folder = _shared_folder(counts.counted)
    rows = []
    for column in best_first(counts):
        standing = standing_of(column, counts)
        if standing.lossy_files or standing.dearest is None:
            worst = say(f"loses text in {plural(standing.lossy_files, 'file')}", palette.warning)
        else:
            multiple = multiple_texts(standing.dearest, baseline)[column]
            worst = say(f"{multiple:>6} {one_line(standing.dearest.name.removeprefix(folder))}")
        tokens = counts.total.tokens[column]
        wins = plural(standing.wins, "file") if standing.wins else "–"
        rows.append([counts.columns[column], tokens, ratio_text(column, counts.total), wins, worst])
    standings = table(["family", ">tokens", ">to the best", ">best for", "at worst"], rows, palette)
    if len(counts.columns) == 1:
        return standings
    return Group(standings, Text(), say(verdict(counts, one_line), "bold"))


def _families(counts: Counts, palette: Palette) -> RenderableType:
    rows = [_family_row(name, column, counts.total, palette) for column, name in enumerate(counts.columns)]
    return table(["family", ">tokens", ">bytes a token", ">to the best", ""], rows, palette)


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
