import csv
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from inspector.analysis.data import claude
from inspector.analysis.data.count import Tally, Text, count_texts, total_of
from inspector.catalog.families import DEFAULT_FAMILIES
from inspector.cli import options
from inspector.cli.inputs import STDIN, Given, Named, file_chunks, has_piped_input, refuse_unused
from inspector.cli.output import hint, palette, print_json, progress_bar, show
from inspector.display.data import count_report, spreadsheet_text
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError

_PROGRESS_FROM_BYTES = 2_000_000


@click.command("count", cls=options.StrictCommand)
@click.argument("paths", nargs=-1, type=options.PATH)
@options.file
@options.families
@options.modes
@options.output_format("csv")
def command(
    paths: tuple[Path, ...],
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
    output_format: str,
) -> None:
    """Count the tokens of files, folders or stdin, in any size.

    In a folder, version-control folders are left out and binary files are listed as skipped.

    \b
    Examples:
      tokview count README.md src/
      cat corpus.txt | tokview count -m qwen3 --format csv
    """
    paths += (given.file,) if given.file else ()
    if not paths and not has_piped_input():
        raise TokviewError("nothing to count: name files or folders, or pipe text in")
    files = [found for path in paths or [STDIN] for found in _files(path)]
    tokenizers, estimators = _counters(named)
    if not tokenizers:
        modes = {"--specials": specials != "parse", "--add-special": add_special}
        refuse_unused("in an estimate for Claude", modes)
    total, done = sum(path.stat().st_size for path, _ in files if path != STDIN and path.is_file()), 0
    texts: Iterator[Text] = (
        Text("stdin" if p == STDIN else str(p), file_chunks(p, given.encoding), in_folder) for p, in_folder in files
    )
    for estimator in estimators:
        texts = estimator.watching(texts)
    with progress_bar() as report:

        def advance(size: int) -> None:
            nonlocal done
            if (done := done + size) > _PROGRESS_FROM_BYTES:
                report("counting", done, total or None)

        tallies = count_texts(tokenizers, texts, specials, add_special, advance, total)
    columns = [tokenizer.name for tokenizer in tokenizers]
    for estimator in estimators:
        estimator.add_column(tallies)
        columns.append(estimator.generation.label)
    _write(columns, tallies, output_format)


def _counters(named: Named) -> tuple[list[Tokenizer], list[claude.Estimator]]:
    generations = {name: claude.generation_of(name) for name in named.names}
    real = [name for name in named.names if not generations[name]]
    estimators = [claude.Estimator(generation) for generation in dict.fromkeys(generations.values()) if generation]
    if estimators:
        refuse_unused("in an estimate for Claude", {"--split": named.split is not None})
    return named._replace(names=real).load(default=() if estimators else DEFAULT_FAMILIES), estimators


def _files(path: Path) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it was found in a folder rather than named."""
    if not path.is_dir():
        if path != STDIN:
            path.stat()
        yield path, False
        return
    for folder, subfolders, names in os.walk(path, onerror=lambda error: hint(f"{error.filename}: {error.strerror}")):
        subfolders[:] = sorted(set(subfolders) - {".git", ".hg", ".svn"})
        yield from ((Path(folder, name), True) for name in sorted(names) if Path(folder, name).is_file())


def _write(columns: Sequence[str], tallies: Sequence[Tally], output_format: str) -> None:
    total = total_of(tallies, len(columns))
    if output_format == "table":
        show(count_report(columns, tallies, total, palette()))
    elif output_format == "csv":
        _write_csv(columns, tallies, total)
    else:
        print_json(_as_json(columns, tallies, total))


def _write_csv(columns: Sequence[str], tallies: Sequence[Tally], total: Tally) -> None:
    """A family that loses text gets one more column, at the end."""
    losing = [family for family, lost in enumerate(total.lost) if lost]
    names = list(map(spreadsheet_text, columns))
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["path", "bytes", *names, "skipped", *(f"{names[family]} lost" for family in losing)])
    for tally in (*tallies, total):
        path = spreadsheet_text(tally.name)
        if tally.skipped:
            writer.writerow([path, "", *("" for _ in columns), tally.skipped, *("" for _ in losing)])
        else:
            writer.writerow([path, tally.bytes, *tally.tokens, "", *(tally.lost[family] for family in losing)])


def _as_json(columns: Sequence[str], tallies: Sequence[Tally], total: Tally) -> dict[str, object]:
    def by_family(values: Sequence[object]) -> dict[str, object]:
        return dict(zip(columns, values))

    files = [
        {"path": tally.name, "bytes": tally.bytes, "tokens": by_family(tally.tokens), "lost": by_family(tally.lost)}
        for tally in tallies
        if not tally.skipped
    ]
    return {
        "families": list(columns),
        "files": files,
        "skipped": [{"path": tally.name, "reason": tally.skipped} for tally in tallies if tally.skipped],
        "total": {
            "bytes": total.bytes,
            "tokens": by_family(total.tokens),
            "lost": by_family(total.lost),
            "bytes_per_token": by_family(total.bytes_per_token),
            "ratio_to_best": by_family(total.ratios),
        },
    }
