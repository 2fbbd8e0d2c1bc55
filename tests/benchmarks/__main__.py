"""Prints the table in docs/performance.md: `uv run --group test python -m tests.benchmarks [GROUP…]`."""

import compileall
import os
import sys
import sysconfig

from tests.benchmarks import app, engine
from tests.support import sources

GROUPS = (app.typing, app.starting, engine.commands, engine.offsets, engine.other_offsets, engine.analyses)


def main(names):
    os.environ["TOKVIEW_HOME"] = str(sources.scratch("home"))
    # An installed program starts from bytecode.
    for folder in (
        sources.ROOT / "inspector",
        *(f"{sysconfig.get_path('purelib')}/{name}" for name in ("textual", "rich", "click", "regex")),
    ):
        compileall.compile_dir(folder, quiet=2)
    print("| What | tokview | Baseline | Ratio | Target |\n|---|--:|---|--:|---|")
    for group in (group for group in GROUPS if not names or group.__name__ in names):
        for what, ours, baseline, ratio, target in group():
            is_missed = ratio is not None and (
                ratio > float(target[2:]) if target[0] == "≤" else ratio < float(target[2:])
            )
            cells = what, ours, baseline, f"{ratio:.2f}" if ratio else "", target + " **missed**" * is_missed
            print(f"| {' | '.join(cells)} |", flush=True)


main(sys.argv[1:])
