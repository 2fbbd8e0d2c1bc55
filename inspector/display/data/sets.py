"""A data set's summary: lengths, their histogram, and problems by kind."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from inspector.analysis.data.sets.layouts import Layout, Shape, quoted_keys
from inspector.analysis.data.sets.results import FlawKind
from inspector.analysis.data.sets.summary import DataSummary, FlawGroup
from inspector.display.data.lengths import Histogram, LengthsTable
from inspector.display.escape import one_line
from inspector.display.palette import Palette
from inspector.display.text import heading, plural, say

_RUNS_SHOWN = 12
_KEYS_NAMED = 12
_MUCH = 0.1


def data_report(name: str, file_format: str, shape: Shape, summary: DataSummary, palette: Palette) -> RenderableType:
    title = heading(one_line(name), palette, f"{plural(summary.rows, 'row')} of {file_format}, read as {shape.title}")
    notes = [say(note, palette.muted) for note in reading_notes(shape, summary)]
    return Group(
        title,
        *notes,
        Text(),
        LengthsTable(summary, palette),
        Text(),
        Histogram(summary, palette),
        Text(),
        _verdict(summary, shape, palette),
        *findings(summary, palette),
    )


def reading_notes(shape: Shape, summary: DataSummary) -> Iterator[str]:
    if shape.layout is Layout.PREFERENCE:
        yield "A pair is as long as its longer side. Both sides are checked."
    left_out = []
    for key, size in summary.unused_sizes.most_common(_KEYS_NAMED):
        share = size / summary.size
        # An id or a label is harmless, but much text may well be meant for the model.
        left_out.append(f"{quoted_keys([key])} ({share:.0%} of the text)" if share >= _MUCH else quoted_keys([key]))
    if unnamed := len(summary.unused_sizes) - len(left_out):
        left_out.append(f"and {unnamed:,} more")
    if left_out:
        yield f"Left out: {', '.join(left_out)}."


def _verdict(summary: DataSummary, shape: Shape, palette: Palette) -> Text:
    if summary.problems:
        verdict = f"✗ Problems in {summary.rows_with_problems:,} of {plural(summary.rows, 'row')}"
        return Text.assemble(say(verdict, f"bold {palette.bad}"), say(" · --format jsonl gives each", palette.muted))
    return Text.assemble(say("✓ No problems. ", f"bold {palette.good}"), say(_checks(summary, shape), palette.muted))


def findings(summary: DataSummary, palette: Palette) -> Iterator[RenderableType]:
    for group in (*summary.problems, *summary.notes):
        kind = say(group.kind, "" if group.kind == FlawKind.NOTE else "bold")
        yield Padding.indent(Text.assemble(kind, say(f" · {extent(group, summary)}", palette.muted)), 2)
        if len(group.rows) > 1:
            yield Padding.indent(say(f"rows {row_numbers(group.rows)}"), 4)
        for row, detail in group.causes.values():
            yield Padding.indent(Text.assemble(f"row {row}: ", say(one_line(detail), palette.muted)), 4)


def _checks(summary: DataSummary, shape: Shape) -> str:
    checks = "Every row was read, and none is empty."
    if shape.is_chat:
        checks = "Every row was read, and passed every check of `tokview chat`."
    if not any(summary.limits):
        return f"{checks} No length was checked; --limit N does that."
    return checks


def extent(group: FlawGroup, summary: DataSummary) -> str:
    """The families are named where they differ."""
    rows = plural(len(group.rows), "row")
    counts = [group.by_family[family] for family in range(len(summary.names))]
    if group.by_family[None] or set(counts) == {len(group.rows)}:
        return rows
    having = {one_line(name): count for name, count in zip(summary.names, counts) if count}
    if set(having.values()) == {len(group.rows)}:
        return f"{rows} in {', '.join(having)}"
    each = [f"{count:,} in {name}" for name, count in having.items()]
    return f"{rows}: {', '.join(each)}"


def row_numbers(rows: Sequence[int]) -> str:
    """
    >>> row_numbers([3, 7, 8, 9, 1200])
    '3, 7–9, 1200'
    """
    runs: list[range] = []
    for row in rows:
        if runs and runs[-1].stop == row:
            runs[-1] = range(runs[-1].start, row + 1)
        elif len(runs) < _RUNS_SHOWN:
            runs.append(range(row, row + 1))
        else:
            break
    listed = ", ".join(map(_run_text, runs))
    if more := len(rows) - sum(map(len, runs)):
        listed += f" and {more:,} more"
    return listed


def _run_text(run: range) -> str:
    return str(run[0]) if len(run) == 1 else f"{run[0]}–{run[-1]}"
