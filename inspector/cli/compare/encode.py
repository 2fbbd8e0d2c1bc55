from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.analysis.compare.encoded import EncodedText, record_blocks
from inspector.analysis.compare.lineup import Lineup
from inspector.cli import options
from inspector.cli.inputs import Given, Named, refuse_unused
from inspector.cli.output import Format, palette, save_export, show_as_it_comes, write_pieces
from inspector.display.compare.for_scripts import comparison_json, ids_line
from inspector.engine.spec import Specials
from inspector.text.reading import as_utf8, utf8_chunks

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
    chunks = given.required_chunks()
    # An input that cannot be read is reported before anything is downloaded.
    chunks = chain(list(islice(chunks, 1)), chunks)
    lineup = Lineup(named.load(), specials, add_special)
    if output_format is Format.IDS and not export:
        write_pieces(_ids(lineup, chunks))
        return
    text = EncodedText(as_utf8(chunks), lineup)
    report = partial(_report, text, aligned=aligned, summary=summary)
    if export:
        is_long = len(text.data) > _LONGEST_EXPORT_WITH_IDS
        usual_view = "text" if is_long else "ids"
        save_export(export, partial(report, view=view or usual_view), given.file)
    if output_format is Format.IDS:
        for family in text.families:
            write_pieces(ids_line(page.records for page in family.pages()))
    elif output_format is Format.JSON:
        write_pieces(comparison_json(text))
    elif output_format is Format.MARKDOWN:
        write_pieces(_markdown(text, summary=summary))
    else:
        show_as_it_comes(report(palette(), view=view or "ids"))


def _ids(lineup: Lineup, chunks: Iterator[str]) -> Iterator[str]:
    """The text is kept only if a second family will need it."""
    data = as_utf8(chunks) if len(lineup.tokenizers) > 1 else None
    for tokenizer in lineup.tokenizers:
        own_chunks = chunks if data is None else utf8_chunks(data)
        yield from ids_line(records for _, records in record_blocks(lineup, tokenizer, own_chunks))


def _report(text: EncodedText, colours: Palette, *, view: str, aligned: bool, summary: bool) -> RenderableType:
    """Rich is slow to import, and scripts that ask for ids never need it."""
    if summary:
        from inspector.analysis.compare.summary import summarise_encoded
        from inspector.display.compare.summary import summary_report

        return summary_report(summarise_encoded(text), colours)
    from inspector.display.cells import Look, View
    from inspector.display.compare.comparison import ComparisonReport

    return ComparisonReport(text, Look(colours, View(view)), aligned=aligned)


def _markdown(text: EncodedText, *, summary: bool) -> Iterator[str]:
    from inspector.analysis.compare.summary import summarise_encoded
    from inspector.display.compare.markdown import markdown_pieces, summary_as_markdown

    if summary:
        yield summary_as_markdown(summarise_encoded(text))
    else:
        yield from markdown_pieces(text)
