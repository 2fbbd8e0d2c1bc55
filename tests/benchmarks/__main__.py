"""Prints the tables in docs/performance.md: `uv run --group test python -m tests.benchmarks [GROUP…]`."""

import compileall
import os
import sys
import sysconfig

from tests.benchmarks import app, encoding, engine, weights
from tests.support import sources

# Each of these gives a whole table, and each of the others some rows of the last one.
TABLES = (encoding.offsets, encoding.field)
GROUPS = (app.typing, app.starting, engine.commands, engine.data_sets, engine.analyses, weights.weights)


def chosen(groups, names):
    return [group for group in groups if not names or group.__name__ in names]


def rows_against_targets(groups):
    yield ["What", "tokview", "Baseline", "Ratio", "Target"]
    for group in groups:
        for what, ours, baseline, ratio, target in group():
            if ratio is None:
                yield [what, ours, baseline, "", target]
                continue
            sign, bound = target.split()
            is_missed = ratio > float(bound) if sign == "≤" else ratio < float(bound)
            yield [what, ours, baseline, f"{ratio:.2f}", target + (" **missed**" if is_missed else "")]


def print_table(rows):
    head = next(rows)
    print(f"| {' | '.join(head)} |\n|---|{'--:|' * (len(head) - 1)}")
    for cells in rows:
        print(f"| {' | '.join(cells)} |", flush=True)
    print()


def main(names):
    os.environ["TOKVIEW_HOME"] = str(sources.scratch("home"))
    # An installed program starts from bytecode.
    libraries = [f"{sysconfig.get_path('purelib')}/{name}" for name in ("textual", "rich", "click", "regex", "numpy")]
    for folder in (sources.ROOT / "inspector", *libraries):
        compileall.compile_dir(folder, quiet=2)
    for table in chosen(TABLES, names):
        print_table(table())
    if groups := chosen(GROUPS, names):
        print_table(rows_against_targets(groups))


main(sys.argv[1:])
