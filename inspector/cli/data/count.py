import glob
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.data.claude import Estimator, estimators_for, generation_of
from inspector.analysis.data.count import count_files
from inspector.analysis.data.files import Listing, list_files
from inspector.analysis.data.limits import Budget
from inspector.analysis.data.tallies import Counts, Skipped
from inspector.cli import options
from inspector.cli.data.count_formats import as_json, write_csv
from inspector.cli.inputs import Given, Named, has_piped_input, refuse_unused
from inspector.cli.output import Format, hint, palette, print_json, progress_bar, show_as_it_comes
from inspector.display.data.count import count_report
from inspector.display.data.limits import overruns
from inspector.display.data.skipped import skipped_note, why_nothing_counted
from inspector.engine.spec import Specials
from inspector.errors import TokviewError
from inspector.text.files import STDIN

# Windows' shells leave `*.txt` to the program.
_EXPANDS_WILDCARDS = sys.platform == "win32"


@click.command("count", cls=options.StrictCommand)
@click.argument("paths", nargs=-1, type=options.PATH)
@options.file
@options.families
@options.modes
@click.option("--no-ignore", is_flag=True, help="Also count what git ignores.")
@click.option(
    "--exclude",
    "excludes",
    metavar="GLOB",
    multiple=True,
    help="Leave out what this .gitignore line would. Repeatable.",
)
@click.option("--baseline", type=options.PATH, help="Give each file's cost as a multiple of this file's.")
@click.option("--sort", "is_sorted", is_flag=True, help="Largest first, by the first family's tokens.")
@click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Exit 1 if a file or the total is over N tokens."
)
@click.option("--per-file", "is_per_file", is_flag=True, help="--limit is for each file, and not for the total.")
@options.output_format(Format.CSV, Format.MARKDOWN)
def command(
    *,
    paths: tuple[Path, ...],
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
    no_ignore: bool,
    excludes: tuple[str, ...],
    baseline: Path | None,
    is_sorted: bool,
    limit: int | None,
    is_per_file: bool,
    output_format: Format,
) -> int:
    """Count the tokens of files, folders or stdin, in any size.

    A folder is counted as git sees it. Whatever is left out is listed as skipped, with the reason.

    \b
    Examples:
      tokview count . --sort --exclude '*.lock'
      tokview count prompts/ -m qwen3 --limit 8000 --per-file
      tokview count translations/ --baseline eng.txt
      cat corpus.txt | tokview count -m qwen3 --format csv
    """
    if given.file:
        paths += (given.file,)
    if not paths and not has_piped_input():
        raise TokviewError("nothing to count: name files or folders, or pipe text in")
    if limit is None:
        refuse_unused("without --limit", {"--per-file": is_per_file})
    named_paths = _expanded(paths) or [STDIN]
    for path in named_paths:
        if " " in str(path) and not os.path.lexists(path):
            raise TokviewError(f"{path}: there is no such file. To count a text, pipe it in, or use `tokview encode`")
    if named_paths == [STDIN]:
        refuse_unused("in a pipe", {"--no-ignore": no_ignore, "--exclude": excludes})
    listing = list_files(named_paths, excludes=excludes, use_ignores=not no_ignore, baseline=baseline)

    estimators = estimators_for(named.names)
    lineup = _lineup(named, estimators, specials, add_special=add_special)
    with progress_bar() as progress:
        counts = count_files(listing, lineup, estimators, given.encoding, progress)
    _refuse_if_useless(counts)
    for note in listing.notes:
        hint(note)
    if output_format is not Format.TABLE:
        _warn_of_missing_text(listing, counts)
    if is_sorted:
        counts = counts.largest_first()
    budget = None if limit is None else Budget(limit, is_per_file)
    _write(counts, budget, output_format)
    return 1 if budget and budget.is_exceeded(counts) else 0


def _expanded(paths: Sequence[Path]) -> list[Path]:
    expanded = []
    for path in paths:
        has_wildcard = "*" in str(path) or "?" in str(path)
        if not _EXPANDS_WILDCARDS or not has_wildcard or os.path.lexists(path):
            expanded.append(path)
            continue
        # On Windows a bracket is part of a name.
        pattern = str(path).replace("[", "[[]")
        matches = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 - Path.glob takes no absolute pattern
        if not matches:
            raise TokviewError(f"no file matches {path}")
        expanded += map(Path, matches)
    return expanded


def _lineup(named: Named, estimators: Sequence[Estimator], specials: Specials, *, add_special: bool) -> Lineup:
    if estimators:
        refuse_unused("in an estimate for Claude", {"--split": named.split is not None})
        real_names = [name for name in named.names if not generation_of(name)]
        tokenizers = named._replace(names=real_names).load(default=())
    else:
        tokenizers = named.load()
    if not tokenizers:
        refuse_unused("in an estimate for Claude", {"--specials": specials != "parse", "--add-special": add_special})
    return Lineup(tokenizers, specials, add_special)


def _refuse_if_useless(counts: Counts) -> None:
    if not counts.counted:
        raise TokviewError(why_nothing_counted(counts))
    if counts.baseline and counts.baseline.skipped:
        raise TokviewError(f"the baseline {skipped_note(counts.baseline)}")
    if counts.baseline and not counts.baseline.bytes:
        raise TokviewError(f"the baseline {counts.baseline.name} is empty")


def _warn_of_missing_text(listing: Listing, counts: Counts) -> None:
    """Whoever reads only the total should not miss that it is short."""
    named_places = {place for place, file in enumerate(listing.files) if file.is_named}
    for tally in counts.skipped:
        is_named_text = tally.place in named_places and tally.skipped is not Skipped.BINARY
        if is_named_text or tally.skipped is Skipped.UNREADABLE:
            hint(skipped_note(tally))


def _write(counts: Counts, budget: Budget | None, output_format: Format) -> None:
    match output_format:
        case Format.TABLE:
            show_as_it_comes(count_report(counts, palette(), budget))
            return
        case Format.MARKDOWN:
            from inspector.display.data.count_markdown import count_markdown

            sys.stdout.write(count_markdown(counts, budget))
        case Format.CSV:
            write_csv(counts, budget)
        case _:
            print_json(as_json(counts, budget))
    # That output is likely to go to a file, and a CI log should say why the step failed.
    if budget:
        for name, what in overruns(counts, budget):
            hint(f"--limit {budget.tokens}: for {name}, {what}")
