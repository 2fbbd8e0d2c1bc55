"""What is over a budget, in words."""

from inspector.analysis.data.limits import Budget
from inspector.analysis.data.tallies import Counts
from inspector.display.faces import Mark
from inspector.display.text import plural


def marked(figure: str, *, is_over: bool) -> str:
    if is_over:
        return f"{Mark.LIMIT} {figure}"
    return figure


def limit_verdict(counts: Counts, budget: Budget) -> str:
    scope = "each file" if budget.is_per_file else "each file and the total"
    limit = f"the limit of {plural(budget.tokens, 'token')}, which is for {scope}"
    if budget.is_exceeded(counts):
        return f"{Mark.LIMIT} Over {limit}."
    return f"Within {limit}."


def overruns(counts: Counts, budget: Budget) -> list[tuple[str, str]]:
    """Each family that is over, and with what."""
    found = []
    files_over = budget.files_over(counts)
    is_total_over = budget.over(counts.total, is_sum=True)
    for column, name in enumerate(counts.columns):
        parts = []
        if is_total_over[column]:
            parts.append(f"the total is {counts.total.tokens[column] - budget.tokens:,} over")
        if files := [tally for tally in files_over if budget.over(tally)[column]]:
            verb = "is" if len(files) == 1 else "are"
            parts.append(f"{plural(len(files), 'file')} {verb} over")
        if parts:
            found.append((name, ", and ".join(parts)))
    return found
