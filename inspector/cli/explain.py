from pathlib import Path

import click
from rich.console import Group, RenderableType

from inspector.analysis.explain.as_json import pieces_as_json
from inspector.analysis.explain.trace import Explanation
from inspector.analysis.explain.walkthrough import walk_through
from inspector.cli import options
from inspector.cli.inputs import Given, Named
from inspector.cli.output import LONG_INPUT, Format, palette, print_json, save_export, show, waiting_bar
from inspector.display.explain.trace import walkthrough_report
from inspector.display.palette import Palette
from inspector.engine.spec import Specials
from inspector.errors import TokviewError


@click.command("explain", cls=options.StrictCommand)
@options.text
@options.families
@options.modes
@options.output_format()
@options.export
def command(
    *,
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
    output_format: Format,
    export: Path | None,
) -> None:
    """Show every stage and every merge that turns a text into ids.

    \b
    Examples:
      tokview explain -m gpt2 " strawberry"
      tokview explain -m gpt2 -m qwen3 lowest --export trace.svg
    """
    if not named.names or (len(named.names) > 1 and output_format is Format.JSON):
        raise TokviewError("name one tokenizer with -m, such as -m gpt2")
    text = given.read()
    tokenizers = named.load()
    is_long = len(text) > LONG_INPUT
    walkthroughs = []
    pieces = []
    with waiting_bar("tracing", is_long=is_long):
        explanations = [Explanation(tokenizer, text, specials) for tokenizer in tokenizers]
        if export or output_format is Format.TABLE:
            walkthroughs = [walk_through(explanation, add_special=add_special) for explanation in explanations]
        if output_format is Format.JSON:
            pieces = pieces_as_json(explanations[0], add_special=add_special)

    def draw(colours: Palette) -> RenderableType:
        reports = [walkthrough_report(each, colours, with_trees=bool(export)) for each in walkthroughs]
        return Group(*reports)

    if export:
        save_export(export, draw, given.file)
    if output_format is Format.TABLE:
        with waiting_bar("drawing", is_long=is_long):
            report = draw(palette())
        show(report)
    else:
        print_json({"pieces": pieces})
