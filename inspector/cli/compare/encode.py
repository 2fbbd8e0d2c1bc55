from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from functools import cache, partial
from operator import mod
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.analysis.compare.comparison import Comparison, compare
from inspector.analysis.compare.costs import Cost
from inspector.cli import options
from inspector.cli.inputs import Given, Named, refuse_unused
from inspector.cli.output import Format, palette, save_export, show
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens

if TYPE_CHECKING:
    from rich.console import RenderableType

    from inspector.display.palette import Palette

# The values of `display.cells.View`, which is slow to import.
_VIEWS = ("text", "ids", "bytes", "ranks")
_LONGEST_EXPORT_WITH_IDS = 500


@click.command("encode", cls=options.StrictCommand)
@options.text
@options.families
@options.modes
@options.output_format(Format.IDS, Format.MARKDOWN)
@click.option("--aligned", is_flag=True, help="Stack the families, with shared boundaries in the same column.")
@click.option(
    "--view",
    type=click.Choice(_VIEWS),
    help="What stands under each token. The default is ids, but text in the export of a long text.",
)
@click.option("--summary", is_flag=True, help="Only the counts and the main disagreements.")
@options.export
def command(
    *,
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
    output_format: Format,
    aligned: bool,
    view: str | None,
    summary: bool,
    export: Path | None,
) -> None:
    """Show each family's tokens, and where they disagree.

    \b
    Examples:
      tokview encode "47 + 38 = strawberry"
      tokview encode -m gpt2 -m qwen3 -f prompt.txt --format ids
      tokview encode -f prompt.txt --summary --format markdown
    """
    layout = {"--aligned": aligned, "--view": view}
    if summary:
        refuse_unused("with --summary", layout)
    if output_format is not Format.TABLE and not export:
        refuse_unused(f"in --format {output_format}", layout)
    if output_format in (Format.IDS, Format.JSON) and not export:
        refuse_unused(f"in --format {output_format}", {"--summary": summary})
    text = given.read()
    comparison = compare(named.load(), text, specials, add_special)
    report = partial(_report, comparison, aligned=aligned, summary=summary)
    if export:
        is_long = len(comparison.data) > _LONGEST_EXPORT_WITH_IDS
        usual_view = "text" if is_long else "ids"
        save_export(export, partial(report, view=view or usual_view), given.file)
    if output_format is Format.IDS:
        for tokens in comparison.tokens:
            print(",".join(map(str, tokens.ids)))
    elif output_format is Format.JSON:
        print(_as_json(comparison))
    elif output_format is Format.MARKDOWN:
        sys.stdout.write(_markdown(comparison, summary=summary))
    else:
        show(report(palette(), view=view or "ids"))


def _report(comparison: Comparison, colours: Palette, *, view: str, aligned: bool, summary: bool) -> RenderableType:
    """Rich is slow to import, and scripts that ask for ids never need it."""
    if summary:
        from inspector.analysis.compare.summary import summarise
        from inspector.display.compare.summary import summary_report

        return summary_report(summarise(comparison), colours)
    from inspector.display.cells import Look, View
    from inspector.display.compare.comparison import ComparisonReport

    return ComparisonReport(comparison, Look(colours, View(view)), aligned=aligned)


def _markdown(comparison: Comparison, *, summary: bool) -> str:
    from inspector.analysis.compare.summary import summarise
    from inspector.display.compare.markdown import as_markdown, summary_as_markdown

    if summary:
        return summary_as_markdown(summarise(comparison))
    return as_markdown(comparison)


def _as_json(comparison: Comparison) -> str:
    """Written by hand, because an object for each of a million tokens takes longer than encoding them."""
    families = map(_family_json, comparison.tokenizers, comparison.tokens, comparison.costs)
    disagreements = [
        {"start": start, "end": end, "kind": comparison.kind(start, end)} for start, end in comparison.disagreements
    ]
    return _object(families=_array(families), disagreements=json.dumps(disagreements))


def _family_json(tokenizer: Tokenizer, tokens: Tokens, cost: Cost) -> str:
    # Each different id is written once, with gaps for its offsets.
    templates = map(cache(partial(_token_template, tokenizer)), tokens.ids)
    spans = zip(tokens.starts, tokens.ends)
    dropped = [{"start": start, "end": end} for start, end in tokens.dropped]
    return _object(
        name=json.dumps(tokenizer.name),
        count=str(len(tokens)),
        tokens=_array(map(mod, templates, spans)),
        dropped=json.dumps(dropped),
        lost=str(cost.lost),
    )


def _token_template(tokenizer: Tokenizer, id: int) -> str:
    vocabulary = tokenizer.vocabulary
    fields = {
        "id": str(id),
        "bytes": f'"{vocabulary.bytes_of(id).hex()}"',
        "start": "%d",
        "end": "%d",
        "rank": json.dumps(vocabulary.rank(id)),
    }
    if tokenizer.spec.model.scores:
        fields["score"] = json.dumps(vocabulary.score(id))
    return _object(**fields)


def _object(**fields: str) -> str:
    """The values are JSON already."""
    members = [f'"{key}": {value}' for key, value in fields.items()]
    return f"{{{', '.join(members)}}}"


def _array(values: Iterable[str]) -> str:
    return f"[{', '.join(values)}]"
