"""A count as Markdown. Names are only ever inside code, from which they cannot break out."""

from collections.abc import Iterable, Sequence

from inspector.analysis.data.baseline import winners
from inspector.analysis.data.limits import Budget
from inspector.analysis.data.tallies import Counts, Tally
from inspector.display.compare.costs import brief_cost
from inspector.display.compare.markdown import code_span
from inspector.display.data.baseline import multiple_texts, ratio_text, verdict
from inspector.display.data.limits import limit_verdict, marked, overruns
from inspector.display.data.skipped import by_reason, shown_name
from inspector.display.escape import one_line


def count_markdown(counts: Counts, budget: Budget | None = None) -> str:
    """The answer comes first, as a page is read from the top."""
    parts = []
    if budget:
        parts.append(f"**{limit_verdict(counts, budget)}**")
        parts.append("\n".join(f"- {_code(name)}: {what}" for name, what in overruns(counts, budget)))
    if counts.baseline and len(counts.columns) > 1:
        parts.append(verdict(counts, _code))
    parts.append(_families(counts))
    if len(counts.folders) > 1:
        parts.append(_folders(counts, budget))
    if counts.baseline:
        key = "in that family. A row's fewest are in bold."
        parts.append(f"Tokens, and their multiple of those of {_code(counts.baseline.name)} {key}")
    parts.append(_files(counts, budget))
    if counts.skipped:
        parts.append(_skipped(counts))
    return "\n\n".join(filter(None, parts)) + "\n"


def _code(name: str) -> str:
    return code_span(one_line(name))


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]], alignment: str = "--:") -> str:
    rule = ["---", *[alignment] * (len(headers) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headers, rule, *rows))


def _costs(tally: Tally, budget: Budget | None, *, is_sum: bool = False) -> list[str]:
    figures = list(map(brief_cost, tally.costs))
    if budget is None:
        return figures
    return [marked(figure, is_over=is_over) for figure, is_over in zip(figures, budget.over(tally, is_sum=is_sum))]


def _families(counts: Counts) -> str:
    total = counts.total
    rows = []
    for column, name in enumerate(counts.columns):
        cost = total.costs[column]
        bytes_per_token = "–" if cost.lost else f"{total.bytes_per_token[column]:.2f}"
        rows.append([_code(name), brief_cost(cost), bytes_per_token, ratio_text(column, total)])
    return _table(["family", "tokens", "bytes a token", "to the best"], rows)


def _folders(counts: Counts, budget: Budget | None) -> str:
    rows = []
    for tally in counts.folders:
        sizes = [f"{tally.file_count:,}", f"{tally.bytes:,}"]
        rows.append([code_span(shown_name(tally)), *sizes, *_costs(tally, budget, is_sum=True)])
    return _table(["folder", "files", "bytes", *map(_code, counts.columns)], rows)


def _files(counts: Counts, budget: Budget | None) -> str:
    rows = []
    for tally in counts.counted:
        cells = _costs(tally, budget)
        if counts.baseline:
            cells = _with_multiples(cells, tally, counts.baseline)
        rows.append([_code(tally.name), f"{tally.bytes:,}", *cells])
    total = ["total", f"{counts.total.bytes:,}", *_costs(counts.total, budget, is_sum=True)]
    rows.append([f"**{cell}**" for cell in total])
    return _table(["file", "bytes", *map(_code, counts.columns)], rows)


def _with_multiples(figures: Sequence[str], tally: Tally, baseline: Tally) -> list[str]:
    cells = []
    for figure, lost, multiple, is_winner in zip(figures, tally.lost, multiple_texts(tally, baseline), winners(tally)):
        cell = figure if lost else f"{figure} · {multiple}"
        cells.append(f"**{cell}**" if is_winner else cell)
    return cells


def _skipped(counts: Counts) -> str:
    rows = []
    for reason, group in by_reason(counts).items():
        for tally in group:
            detail = _code(tally.detail) if tally.detail else ""
            rows.append([code_span(shown_name(tally)), reason.value, detail])
    return _table(["skipped", "reason", "detail"], rows, alignment="---")
