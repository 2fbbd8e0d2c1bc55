from pathlib import Path

import click

from inspector.analysis.decode.paste import read_paste
from inspector.analysis.parity.check import Mismatch, ParityCheck, check_cases, check_paste
from inspector.analysis.parity.corpus import write_cases
from inspector.analysis.parity.files import read_cases
from inspector.analysis.parity.reasons import Reason
from inspector.analysis.parity.search import Divergence
from inspector.analysis.parity.twins import TwinComparison, compare_twins
from inspector.cli import options
from inspector.cli.inputs import Given, Named, refuse_unused
from inspector.cli.output import Format, palette, print_json, progress_bar, show
from inspector.cli.pastes import list_option, suggesting_list_option
from inspector.display.parity.reports import check_report, twins_report
from inspector.display.text import say
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.files import read_file

_AGREE = 0
_DIFFER = 1

_USAGE = "give CORPUS.tsv and REF.tsv, or TEXT with --ids, or --write DIR, or a second -m"
_TWINS = 2


@click.command("parity", cls=options.StrictCommand)
@click.argument("arguments", nargs=-1, metavar="[CORPUS.tsv REF.tsv | TEXT]")
@click.option("--ids", help="The other side's ids for one TEXT, or a row for each of its lines.")
@list_option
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
    *,
    arguments: tuple[str, ...],
    ids: str | None,
    wanted: str | None,
    folder: Path | None,
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
    output_format: Format,
) -> int:
    """Check a tokenizer against reference ids or another tokenizer, and say why they differ.

    \b
    Examples:
      tokview parity -m model.gguf corpus.tsv ref-ids.tsv
      tokview parity -m smollm2 "  1" --ids 216,216,33
      tokview parity -m model.gguf -m tokenizer.json
      tokview parity -m qwen3 --write cases/
    """
    if ids is not None:
        if folder or len(arguments) > 1:
            raise TokviewError(_USAGE)
        # With no argument, the text comes from a file or a pipe.
        text = given._replace(text=arguments[0] if arguments else None).read()
        tokenizer = named.load_one()
        with suggesting_list_option():
            paste = read_paste(ids, tokenizer, wanted)
        check = check_paste(tokenizer, text, paste, specials, add_special=add_special)
        return _report_check(tokenizer, check, output_format)

    refuse_unused("without --ids", {"--list": wanted})
    match arguments:
        case [corpus, reference] if not folder:
            _refuse_text_options(given.file, encoding=None, add_special=add_special)
            return _check_corpus(named, (corpus, reference), given.encoding, specials, output_format)
        case [] if folder:
            _refuse_text_options(given.file, given.encoding, add_special=add_special)
            return _write_cases(named, folder, specials, output_format)
        case [] if len(named.names) == _TWINS:
            _refuse_text_options(given.file, given.encoding, add_special=add_special)
            return _compare_twins(named, specials, output_format)
    raise TokviewError(_USAGE)


def _refuse_text_options(file: Path | None, encoding: str | None, *, add_special: bool) -> None:
    refuse_unused("here: both ways are tried", {"--add-special": add_special})
    refuse_unused("without --ids", {"-f": file, "--encoding": encoding})


def _check_corpus(
    named: Named, files: tuple[str, str], encoding: str | None, specials: Specials, output_format: Format
) -> int:
    corpus_name, reference_name = files
    corpus = read_file(Path(corpus_name), encoding)
    reference = read_file(Path(reference_name), encoding)
    cases = read_cases(corpus, reference, corpus_name, reference_name)
    tokenizer = named.load_one()
    with progress_bar() as progress:
        check = check_cases(tokenizer, cases, specials, progress)
    return _report_check(tokenizer, check, output_format)


def _report_check(tokenizer: Tokenizer, check: ParityCheck, output_format: Format) -> int:
    if output_format is Format.JSON:
        mismatches = [_mismatch_json(mismatch) for mismatch in check.mismatches]
        print_json(
            {
                "identical": check.identical,
                "cases": check.cases,
                "mismatches": mismatches,
                "undiagnosed": check.undiagnosed,
                "notes": list(check.notes),
            }
        )
    else:
        show(check_report(tokenizer, check, palette()))
    return _AGREE if check.agrees else _DIFFER


def _mismatch_json(mismatch: Mismatch) -> dict[str, object]:
    window = None
    if mismatch.window:
        window = {"start": mismatch.window.start, "end": mismatch.window.end}
    return {
        "name": mismatch.name,
        "text": mismatch.text,
        "add_special": mismatch.add_special,
        "at": mismatch.at,
        "ours": mismatch.ours,
        "theirs": mismatch.theirs,
        "reasons": [_reason_json(reason) for reason in mismatch.reasons],
        "diagnosed": bool(mismatch.reasons),
        "window": window,
    }


def _reason_json(reason: Reason) -> dict[str, object]:
    smallest = reason.smallest._asdict() if reason.smallest else None
    return {"cause": reason.cause, "detail": reason.detail, "smallest": smallest, "family": reason.family}


def _write_cases(named: Named, folder: Path, specials: Specials, output_format: Format) -> int:
    tokenizer = named.load_one()
    with progress_bar() as progress:
        written = write_cases(tokenizer, folder, specials, progress)
    files = [str(path) for path in written.files]
    if output_format is Format.JSON:
        print_json({"cases": written.cases, "files": files})
    else:
        show(say(f"Wrote {written.cases:,} cases to {' and '.join(files)}."))
    return 0


def _compare_twins(named: Named, specials: Specials, output_format: Format) -> int:
    first, second = named.load()
    with progress_bar() as progress:
        comparison = compare_twins(first, second, specials, progress)
    if output_format is Format.JSON:
        print_json(_comparison_json(comparison))
    else:
        show(twins_report(first, second, comparison, palette()))
    return _AGREE if comparison.agrees else _DIFFER


def _comparison_json(comparison: TwinComparison) -> dict[str, object]:
    return {
        "descriptions": [difference._asdict() for difference in comparison.descriptions],
        "inputs": comparison.inputs,
        "differing": comparison.differing,
        "groups": [_divergence_json(divergence) for divergence in comparison.divergences],
    }


def _divergence_json(divergence: Divergence) -> dict[str, object]:
    return {
        "cause": divergence.reason.cause,
        "detail": divergence.reason.detail,
        "smallest": divergence.smallest,
        "slots": sorted(divergence.slots),
        "texts": divergence.texts,
    }
