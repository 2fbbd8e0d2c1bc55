import json
import sys
from functools import cache
from operator import mod
from pathlib import Path

import click

from inspector.analysis.compare.comparison import Comparison, compare
from inspector.analysis.compare.costs import Cost
from inspector.cli import options
from inspector.cli.inputs import Given, Named, refuse_unused
from inspector.cli.output import palette, save_export, show
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens


@click.command("encode", cls=options.StrictCommand)
@options.text
@options.families
@options.modes
@options.output_format("ids", "markdown")
@click.option("--aligned", is_flag=True, help="Stack the families, with shared boundaries in the same column.")
@options.export
def command(
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
    output_format: str,
    aligned: bool,
    export: Path | None,
) -> None:
    """Show each family's tokens, and where they disagree.

    \b
    Examples:
      tokview encode "47 + 38 = strawberry"
      tokview encode -m gpt2 -m qwen3 -f prompt.txt --format ids
    """
    if output_format != "table" and not export:
        refuse_unused(f"in --format {output_format}", {"--aligned": aligned})
    text = given.read()
    comparison = compare(named.load(), text, specials, add_special)
    if export or output_format in ("table", "markdown"):
        from inspector.display.cells import Look
        from inspector.display.compare.comparison import ComparisonReport, as_markdown
    if export:
        save_export(export, lambda colours: ComparisonReport(comparison, Look(colours), aligned=aligned), given.file)
    if output_format == "ids":
        sys.stdout.writelines(",".join(map(str, tokens.ids)) + "\n" for tokens in comparison.tokens)
    elif output_format == "json":
        sys.stdout.write(_as_json(comparison))
    elif output_format == "markdown":
        sys.stdout.write(as_markdown(comparison))
    else:
        show(ComparisonReport(comparison, Look(palette()), aligned=aligned))


def _tokens_json(tokenizer: Tokenizer, tokens: Tokens) -> str:
    """Written by hand because an object for each of a million tokens takes longer than encoding them."""
    vocabulary = tokenizer.vocabulary

    @cache
    def template(id: int) -> str:
        score = f', "score": {json.dumps(vocabulary.score(id))}' if tokenizer.spec.model.scores else ""
        place = f'"start": %d, "end": %d, "rank": {json.dumps(vocabulary.rank(id))}'
        return f'{{"id": {id}, "bytes": "{vocabulary.bytes_of(id).hex()}", {place}{score}}}'

    return ", ".join(map(mod, map(template, tokens.ids), zip(tokens.starts, tokens.ends)))


def _as_json(comparison: Comparison) -> str:
    def family(tokenizer: Tokenizer, tokens: Tokens, cost: Cost) -> str:
        dropped = json.dumps([{"start": start, "end": end} for start, end in tokens.dropped])
        head = f'"name": {json.dumps(tokenizer.name)}, "count": {len(tokens)}'
        return f'{{{head}, "tokens": [{_tokens_json(tokenizer, tokens)}], "dropped": {dropped}, "lost": {cost.lost}}}'

    families = ", ".join(map(family, comparison.tokenizers, comparison.tokens, comparison.costs))
    disagreements = [{"start": a, "end": b, "kind": comparison.kind(a, b)} for a, b in comparison.disagreements]
    return f'{{"families": [{families}], "disagreements": {json.dumps(disagreements)}}}\n'
