"""A count for scripts: CSV and JSON."""

import csv
import sys
from collections.abc import Sequence

from inspector.analysis.data.baseline import multiples
from inspector.analysis.data.limits import Budget
from inspector.analysis.data.tallies import Counts, Tally
from inspector.display.data.count import spreadsheet_text


def write_csv(counts: Counts, budget: Budget | None) -> None:
    """The columns that are not always there come last. Folders have no rows, so that the files add up."""
    names = list(map(spreadsheet_text, counts.columns))
    losing = [column for column, lost in enumerate(counts.total.lost) if lost]
    more_headers = [f"{names[column]} lost" for column in losing]
    if counts.baseline:
        more_headers += [f"{name} multiple" for name in names]
    if budget:
        more_headers += [f"{name} over limit" for name in names]

    def more_cells(tally: Tally) -> list[object]:
        is_total = tally is counts.total
        cells: list[object] = [tally.lost[column] for column in losing]
        if counts.baseline:
            cells += [None] * len(names) if is_total else multiples(tally, counts.baseline)
        if budget:
            cells += ["yes" if is_over else "no" for is_over in budget.over(tally, is_sum=is_total)]
        return cells

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["path", "bytes", *names, "skipped", *more_headers])
    for tally in (*counts.files, counts.total):
        path = spreadsheet_text(tally.name)
        if tally.skipped:
            writer.writerow([path, "", *[""] * len(names), tally.skipped, *[""] * len(more_headers)])
        else:
            writer.writerow([path, tally.bytes, *tally.tokens, "", *more_cells(tally)])


def as_json(counts: Counts, budget: Budget | None) -> dict[str, object]:
    def by_family(values: Sequence[object]) -> dict[str, object]:
        return dict(zip(counts.columns, values))

    def figures(tally: Tally, *, is_sum: bool) -> dict[str, object]:
        found = {"bytes": tally.bytes, "tokens": by_family(tally.tokens), "lost": by_family(tally.lost)}
        if counts.baseline and not is_sum:
            found["multiple"] = by_family(multiples(tally, counts.baseline))
        if budget:
            found["over_limit"] = by_family(budget.over(tally, is_sum=is_sum))
        return found

    files = [{"path": tally.name, **figures(tally, is_sum=False)} for tally in counts.counted]
    skipped = list(map(_skipped_entry, counts.skipped))
    total = figures(counts.total, is_sum=True)
    total["bytes_per_token"] = by_family(counts.total.bytes_per_token)
    total["ratio_to_best"] = by_family(counts.total.ratios)
    result: dict[str, object] = {"families": counts.columns, "files": files, "skipped": skipped, "total": total}
    result["folders"] = [
        {"path": tally.name, "files": tally.file_count, **figures(tally, is_sum=True)} for tally in counts.folders
    ]
    if counts.baseline:
        result["baseline"] = counts.baseline.name
    if budget:
        is_exceeded = budget.is_exceeded(counts)
        result["limit"] = {"tokens": budget.tokens, "per_file": budget.is_per_file, "exceeded": is_exceeded}
    return result


def _skipped_entry(tally: Tally) -> dict[str, object]:
    return {"path": tally.name, "reason": tally.skipped, "detail": tally.detail or None, "folder": tally.is_folder}
