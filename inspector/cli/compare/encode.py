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


@click.command("encode", cls=options.StrictCommand)
@options.text
@options.families
@options.modes
@options.output_format(Format.IDS, Format.MARKDOWN)
@click.option("--aligned", is_flag=True, help="Stack the families, with shared boundaries in the same column.")
@options.export
def command(
    *,
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
    output_format: Format,
    aligned: bool,
    export: Path | None,
) -> None:
    """Show each family's tokens, and where they disagree.

    \b
    Examples:
      tokview encode "47 + 38 = strawberry"
      tokview encode -m gpt2 -m qwen3 -f prompt.txt --format ids
    """
    if output_format is not Format.TABLE and not export:
        refuse_unused(f"in --format {output_format}", {"--aligned": aligned})
    text = given.read()
    comparison = compare(named.load(), text, specials, add_special)
    if export:
        save_export(export, partial(_report, comparison, aligned=aligned), given.file)
    if output_format is Format.IDS:
        for tokens in comparison.tokens:
            print(",".join(map(str, tokens.ids)))
    elif output_format is Format.JSON:
        print(_as_json(comparison))
    elif output_format is Format.MARKDOWN:
        from inspector.display.compare.comparison import as_markdown

        sys.stdout.write(as_markdown(comparison))
    else:
        show(_report(comparison, palette(), aligned=aligned))


def _report(comparison: Comparison, colours: Palette, *, aligned: bool) -> RenderableType:
    """Rich is slow to import, and scripts that ask for ids never need it."""
    from inspector.display.cells import Look
    from inspector.display.compare.comparison import ComparisonReport

    return ComparisonReport(comparison, Look(colours), aligned=aligned)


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
