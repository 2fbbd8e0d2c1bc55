"""Token counts of files."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.count import Tally
from inspector.display.escape import one_line
from inspector.display.palette import Palette
from inspector.display.text import bar, say, table


def spreadsheet_text(text: str) -> str:
    """A name that a spreadsheet would take for a formula gets an apostrophe."""
    return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + one_line(text)


def count_report(columns: Sequence[str], tallies: Sequence[Tally], total: Tally, palette: Palette) -> RenderableType:
    rows: list[list[object]] = [
        [one_line(t.name), say(f"skipped: {t.skipped}", palette.muted)]
        if t.skipped
        else [one_line(t.name), t.bytes, *t.tokens]
        for t in tallies
    ]
    rows.append([say(value, "bold") for value in ("total", *(f"{n:,}" for n in (total.bytes, *total.tokens)))])
    families = [
        (
            name,
            count,
            f"{size:.2f}",
            f"{ratio:.2f}×",
            bar(count / max(*total.tokens, 1), 24, palette.good if ratio == 1 else palette.accent),
        )
        for name, count, size, ratio in zip(columns, total.tokens, total.bytes_per_token, total.ratios)
    ]
    return Group(
        table(["file", ">bytes", *(f">{name}" for name in columns)], rows, palette),
        Text(),
        table(["family", ">tokens", ">bytes a token", ">to the best", ""], families, palette),
    )
