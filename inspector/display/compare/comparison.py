"""A comparison for the terminal, for slides and for Markdown."""

import re

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.style import Style

from inspector.analysis.compare.comparison import Comparison, tokens_within
from inspector.display.cells import Look, View, paint, token_cells
from inspector.display.compare.costs import loss_note, summary
from inspector.display.escape import label, one_line
from inspector.display.rows import bands, columns, wrapped
from inspector.display.text import chips, heading, plural, say, table
from inspector.engine.tokens import Tokens

_DISAGREEMENTS_LISTED = 20
_TOKENS_IN_A_CELL = 12


def _bytes_within(tokens: Tokens, start: int, end: int) -> list[bytes]:
    inside = tokens_within(tokens, start, end)
    shown = [
        tokens[at].bytes for at in inside[:_TOKENS_IN_A_CELL] if tokens.ends[at] > start or tokens[at].bytes == b" "
    ]
    return shown + ["…".encode()] * (len(inside) > _TOKENS_IN_A_CELL)


class ComparisonReport:
    """Each family's tokens and ids, or else the aligned view; then the disagreements."""

    def __init__(self, comparison: Comparison, look: Look, *, aligned: bool = False, with_ids: bool = True) -> None:
        self._comparison, self._look, self._aligned, self._with_ids = comparison, look, aligned, with_ids

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        comparison, look, width = self._comparison, self._look, options.max_width
        names = [tokenizer.name for tokenizer in comparison.tokenizers]
        for tokenizer, tokens, cost in zip(comparison.tokenizers, comparison.tokens, comparison.costs):
            yield heading(tokenizer.name, look.palette, summary(cost, len(comparison.data), comparison.costs))
            if self._aligned:
                continue
            cells = token_cells(tokenizer, tokens, comparison.data, look, disputes=comparison.disagreements)
            for row in wrapped(cells, width, wraps=look.view is not View.TABLE):
                yield from paint(row.cells, look.palette)
                yield Segment.line()
            if self._with_ids and tokens:
                yield from _wrapped_ids(tokens, width, look)
            yield Segment.line()
        if self._aligned:
            yield Segment.line()
            for row in bands(columns(comparison, look, 0, 0, [()] * len(names)), names, width):
                yield from paint(row.cells, look.palette)
                yield Segment.line()
        if len(names) > 1:
            yield from self._disagreements(names)

    def _disagreements(self, names: list[str]) -> RenderResult:
        comparison, palette = self._comparison, self._look.palette
        spans = comparison.disagreements
        yield heading(plural(len(spans), "disagreement"), palette)
        rows = [
            [
                f"{start}–{end}",
                comparison.kind(start, end),
                *(chips(_bytes_within(t, start, end), palette) for t in comparison.tokens),
            ]
            for start, end in spans[:_DISAGREEMENTS_LISTED]
        ]
        if rows:
            yield table(["bytes", "kind", *names], rows, palette)
        if len(spans) > len(rows):
            yield say(f"…and {len(spans) - len(rows):,} more; --format json lists them all.", palette.muted)


def _wrapped_ids(tokens: Tokens, width: int, look: Look) -> list[Segment]:
    lines = re.findall(rf"\S.{{0,{max(width - 1, 8)}}}(?= |$)", " ".join(map(str, tokens.ids)))
    return [Segment("\n".join(lines) + "\n", Style(color=look.palette.muted))]


def _code(text: str) -> str:
    """A Markdown code span that no text can break out of, even inside a table."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * (text.startswith("`") or text.endswith("`"))
    # In a table a pipe is escaped even in code, and a backslash before it would undo that.
    escaped = text.replace("\\|", "\\‹7c›").replace("|", "\\|")
    return f"{fence}{padding}{escaped}{padding}{fence}"


def as_markdown(comparison: Comparison) -> str:
    lines = ["| family | count | tokens | ids |", "|---|--:|---|---|"]
    for tokenizer, tokens, cost in zip(comparison.tokenizers, comparison.tokens, comparison.costs):
        name = _code(one_line(tokenizer.name))
        count = f"{cost.tokens} ({loss_note(cost.lost)})" if cost.lost else str(cost.tokens)
        shown = " ".join(_code(label(token.bytes)) for token in tokens)
        ids = ", ".join(map(str, tokens.ids))
        lines.append(f"| {name} | {count} | {shown} | {ids} |")
    return "\n".join(lines) + "\n"
