import csv
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.data.claude import estimators_for, generation_of
from inspector.analysis.data.count import count_files
from inspector.analysis.data.files import list_files
from inspector.analysis.data.tallies import Counts, Tally
from inspector.cli import options
from inspector.cli.inputs import Given, Named, has_piped_input, refuse_unused
from inspector.cli.output import Format, hint, palette, print_json, progress_bar, show
from inspector.display.data.count import count_report, spreadsheet_text
from inspector.display.data.skipped import why_nothing_counted
from inspector.engine.spec import Specials
from inspector.errors import TokviewError
from inspector.text.files import STDIN


@click.command("count", cls=options.StrictCommand)
@click.argument("paths", nargs=-1, type=options.PATH)
@options.file
@options.families
@options.modes
@options.output_format(Format.CSV)
def command(
    *,
    paths: tuple[Path, ...],
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
    output_format: Format,
) -> None:
    """Count the tokens of files, folders or stdin, in any size.

    In a folder, version-control folders are left out and binary files are listed as skipped.

    \b
    Examples:
      tokview count README.md src/
      cat corpus.txt | tokview count -m qwen3 --format csv
    """
    if given.file:
        paths += (given.file,)
    if not paths and not has_piped_input():
        raise TokviewError("nothing to count: name files or folders, or pipe text in")
    listing = list_files(paths or [STDIN])
    for note in listing.notes:
        hint(note)

    estimators = estimators_for(named.names)
    if estimators:
        refuse_unused("in an estimate for Claude", {"--split": named.split is not None})
        real_names = [name for name in named.names if not generation_of(name)]
        tokenizers = named._replace(names=real_names).load(default=())
    else:
        tokenizers = named.load()
    if not tokenizers:
        refuse_unused("in an estimate for Claude", {"--specials": specials != "parse", "--add-special": add_special})

    lineup = Lineup(tokenizers, specials, add_special)
    with progress_bar() as progress:
        counts = count_files(listing, lineup, estimators, given.encoding, progress)
    if not counts.counted:
        raise TokviewError(why_nothing_counted(counts))
    if output_format is Format.TABLE:
        show(count_report(counts, palette()))
    elif output_format is Format.CSV:
        _write_csv(counts)
    else:
        print_json(_as_json(counts))


def _write_csv(counts: Counts) -> None:
    """A family that loses text gets one more column, at the end."""
    names = list(map(spreadsheet_text, counts.columns))
    losing = [column for column, lost in enumerate(counts.total.lost) if lost]
    loss_headers = [f"{names[column]} lost" for column in losing]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["path", "bytes", *names, "skipped", *loss_headers])
    for tally in (*counts.files, counts.total):
        path = spreadsheet_text(tally.name)
        if tally.skipped:
            no_tokens = [""] * len(names)
            no_losses = [""] * len(losing)
            writer.writerow([path, "", *no_tokens, tally.skipped, *no_losses])
        else:
            losses = [tally.lost[column] for column in losing]
            writer.writerow([path, tally.bytes, *tally.tokens, "", *losses])


def _as_json(counts: Counts) -> dict[str, object]:
    def by_family(values: Sequence[object]) -> dict[str, object]:
        return dict(zip(counts.columns, values))

    def figures(tally: Tally) -> dict[str, object]:
        return {"bytes": tally.bytes, "tokens": by_family(tally.tokens), "lost": by_family(tally.lost)}

    files = []
    skipped = []
    for tally in counts.files:
        if tally.skipped:
            skipped.append({"path": tally.name, "reason": tally.skipped})
        else:
            files.append({"path": tally.name, **figures(tally)})
    total = figures(counts.total)
    total["bytes_per_token"] = by_family(counts.total.bytes_per_token)
    total["ratio_to_best"] = by_family(counts.total.ratios)
    return {"families": counts.columns, "files": files, "skipped": skipped, "total": total}
