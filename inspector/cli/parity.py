from collections.abc import Sequence
from pathlib import Path

import click

from inspector.analysis.parity.check import Checker, Mismatch
from inspector.analysis.parity.corpus import cases_for
from inspector.analysis.parity.files import corpus_file, read_cases, reference_file
from inspector.analysis.parity.twins import described_differences, search_differences
from inspector.cli import options
from inspector.cli.inputs import Given, Named, refuse_unused
from inspector.cli.output import audited, palette, print_json, progress_bar, save, show
from inspector.display.parity import causes_summary, mismatch_report, twins_report
from inspector.display.text import say
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.files import read_file
from inspector.text.pasted_ids import parse_ids


@click.command("parity", cls=options.StrictCommand)
@click.argument("arguments", nargs=-1, metavar="[CORPUS.tsv REF.tsv | TEXT]")
@click.option("--ids", help="The other side's ids for one TEXT.")
@click.option(
    "--write",
    "folder",
    type=options.PATH,
    metavar="DIR",
    help="Write corpus.tsv and ref-ids.tsv, to test another engine with.",
)
@options.file
@options.families
@options.modes
@options.output_format()
def command(
    arguments: tuple[str, ...],
    ids: str | None,
    folder: Path | None,
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
    output_format: str,
) -> int:
    """Check a tokenizer against reference ids or another tokenizer, and say why they differ.

    \b
    Examples:
      tokview parity -m model.gguf corpus.tsv ref-ids.tsv
      tokview parity -m smollm2 "  1" --ids 216,216,33
      tokview parity -m model.gguf -m tokenizer.json
      tokview parity -m qwen3 --write cases/
    """
    if ids is not None and len(arguments) < 2 and not folder:
        text = given._replace(text=arguments[0] if arguments else None).read()
        theirs, *more = parse_ids(ids)
        if more:
            raise TokviewError(f"--ids holds {len(more) + 1} rows of ids, and one text has one")
        tokenizer = named.load_one()
        mismatch = Checker(tokenizer, specials).check("text", text, theirs, add_special=add_special)
        return _report(tokenizer, [mismatch] if mismatch else [], 1, output_format)

    is_corpus = len(arguments) == 2 and not folder
    has_no_input = not arguments and (folder or len(named.names) == 2)
    if ids is not None or not (is_corpus or has_no_input):
        raise TokviewError("give CORPUS.tsv and REF.tsv, or TEXT with --ids, or --write DIR, or a second -m")
    refuse_unused("here: both ways are tried", {"--add-special": add_special})
    refuse_unused("without --ids", {"-f": given.file, "--encoding": given.encoding and not is_corpus})
    if is_corpus:
        corpus, reference = (read_file(Path(name), given.encoding) for name in arguments)
        cases, tokenizer = read_cases(corpus, reference, *arguments), named.load_one()
        return _report(tokenizer, Checker(tokenizer, specials).check_all(cases), len(cases), output_format)
    if folder:
        _write_cases(named.load_one(), specials, folder, output_format)
        return 0
    first, second = named.load()
    return _compare_twins(first, second, specials, output_format)


def _write_cases(tokenizer: Tokenizer, specials: Specials, folder: Path, output_format: str) -> None:
    cases = cases_for(tokenizer, audited(tokenizer), specials)
    files = {folder / "corpus.tsv": corpus_file(cases), folder / "ref-ids.tsv": reference_file(cases)}
    if taken := [path for path, content in files.items() if path.exists() and path.read_bytes() != content]:
        raise TokviewError(f"{taken[0]} exists with other content; remove it, or choose another folder")
    for path, content in files.items():
        save(path, content)
    if output_format == "json":
        print_json({"cases": len(cases), "files": list(map(str, files))})
    else:
        show(say(f"Wrote {len(cases):,} cases to {' and '.join(map(str, files))}."))


def _report(tokenizer: Tokenizer, mismatches: Sequence[Mismatch], total: int, output_format: str) -> int:
    identical = total - len({mismatch.name for mismatch in mismatches})
    if output_format == "json":
        listed = [m._asdict() | {"reasons": [reason._asdict() for reason in m.reasons]} for m in mismatches]
        print_json({"identical": identical, "cases": total, "mismatches": listed})
    else:
        colours = palette()
        verdict = say(f"{identical}/{total} cases identical", f"bold {colours.bad if mismatches else colours.good}")
        show(
            *(mismatch_report(tokenizer, m, colours) for m in mismatches), causes_summary(mismatches, colours), verdict
        )
    return int(bool(mismatches))


def _compare_twins(first: Tokenizer, second: Tokenizer, specials: Specials, output_format: str) -> int:
    differences, audits = list(described_differences(first, second)), (audited(first), audited(second))
    with progress_bar() as report:
        search = search_differences((first, second), audits, specials, report)
    if output_format == "json":
        groups = [
            g.reason._asdict() | {"smallest": g.smallest, "slots": sorted(g.slots), "texts": g.texts}
            for g in search.groups
        ]
        print_json({"descriptions": [d._asdict() for d in differences], **search._asdict(), "groups": groups})
    else:
        show(twins_report((first, second), differences, search, specials, palette()))
    return int(bool(search.groups))
