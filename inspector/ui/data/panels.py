"""What stands around the list: each family's figures above it, and the chosen row's below."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from inspector.analysis.compare.costs import Cost
from inspector.analysis.data.sets.layouts import SIDES
from inspector.analysis.data.sets.results import Flaw, FlawKind, Measure, RowResult
from inspector.analysis.data.sets.summary import DataSummary
from inspector.display.compare.costs import cost_text
from inspector.display.escape import one_line
from inspector.display.palette import Palette
from inspector.display.text import say


def verdict(summary: DataSummary, palette: Palette, *, is_whole: bool) -> Text:
    """The kinds of problem on one line."""
    counts = [f"{flaw.kind}: {len(flaw.rows):,}" for flaw in summary.problems]
    only_skipped = all(flaw.kind == FlawKind.SKIPPED for flaw in summary.problems)
    if not counts:
        line = say("✓ No problems" if is_whole else "No problems so far", palette.good)
    elif only_skipped:
        line = say(f"{summary.rows_with_problems:,} skipped; the ! key lists them", palette.muted)
    else:
        line = say("✗ " + " · ".join(counts), palette.bad)
    line.no_wrap = True
    line.overflow = "ellipsis"
    return line


def row_details(row: RowResult, names: Sequence[str], palette: Palette) -> Iterator[Text]:
    """Its problems first, since there may be no room for more."""
    yield from _flaw_lines(row.problems, names, palette.bad, palette)
    figures = [_figures(name, measures, palette) for name, measures in zip(names, row.measures) if measures]
    if figures:
        yield Text("   ").join(figures)
    yield from _flaw_lines(row.notes, names, palette.muted, palette)


def _flaw_lines(flaws: Sequence[Flaw], names: Sequence[str], colour: str, palette: Palette) -> Iterator[Text]:
    """One that several families have is given once."""
    families: dict[tuple[str, str], list[int | None]] = {}
    for flaw in flaws:
        families.setdefault((flaw.kind, flaw.detail), []).append(flaw.family)
    for (kind, detail), indexes in families.items():
        where = ""
        if None not in indexes and len(set(indexes)) < len(names):
            where = f" in {', '.join(names[index] for index in indexes if index is not None)}"
        yield Text.assemble(say(one_line(f"{kind}{where}: "), colour), say(one_line(detail), palette.text))


def _figures(name: str, measures: Sequence[Measure], palette: Palette) -> Text:
    each = list(map(_measure_text, measures))
    if len(each) == len(SIDES):
        each = [f"{side} {text}" for side, text in zip(SIDES, each)]
    return Text.assemble(say(one_line(name), "bold"), " ", say("; ".join(each), palette.muted))


def _measure_text(measure: Measure) -> str:
    text = cost_text(Cost(measure.tokens, measure.lost))
    if measure.trained is None or measure.trained == measure.tokens:
        return text
    return f"{text}, {measure.trained:,} trained"
