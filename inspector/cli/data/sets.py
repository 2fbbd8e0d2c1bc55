import csv
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from inspector.analysis.chat.review import ChatOptions, Entrant
from inspector.analysis.data.sets.as_json import row_as_json, summary_as_json
from inspector.analysis.data.sets.layouts import Layout, LayoutOptions, Shape, UnclearLayout, choose_shape
from inspector.analysis.data.sets.results import RowResult
from inspector.analysis.data.sets.scan import DataSet
from inspector.analysis.data.sets.summary import DataSummary
from inspector.catalog.files import naming
from inspector.cli import options, templates
from inspector.cli.inputs import Given, Named, has_piped_input, refuse_unused
from inspector.cli.output import Format, hint, palette, print_json, progress_bar, show, write_pieces
from inspector.display.data.count import spreadsheet_text
from inspector.display.data.lengths import HISTOGRAM_BINS
from inspector.display.data.sets import data_report, reading_notes
from inspector.engine.spec import Specials
from inspector.errors import TokviewError
from inspector.progress import no_progress
from inspector.text.files import STDIN

# They come with their templates, so that nothing is downloaded unasked.
_DEFAULT_CHAT_FAMILIES = ("smollm2", "tekken")
_PROSE_SUFFIXES = (".txt", ".md")


@click.command("data", cls=options.StrictCommand)
@click.argument("path", metavar="FILE", required=False, type=options.PATH)
@options.file
@options.families
@click.option("--layout", type=click.Choice([layout.value for layout in Layout]), help="If the rows fit several.")
@click.option("--field", "fields", metavar="NAME", multiple=True, help="A field that holds the text. Repeatable.")
@click.option("--as-chat", is_flag=True, help="Put a prompt and its completion, the last --field, in a chat template.")
@templates.option
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Flag the rows of more than N tokens.")
@options.modes
@options.output_format(Format.JSONL, Format.CSV)
def command(
    *,
    path: Path | None,
    given: Given,
    named: Named,
    layout: str | None,
    fields: tuple[str, ...],
    as_chat: bool,
    template: str | None,
    limit: int | None,
    specials: Specials,
    add_special: bool,
    output_format: Format,
) -> int:
    """Measure and check every row of a data set: JSONL, JSON, CSV or Parquet, in any size.

    The rows can be OpenAI messages, ShareGPT, Alpaca, prompt and completion, preference pairs or plain text. It exits
    with 1 if any has a problem. --format jsonl and csv give a line for each row.

    \b
    Examples:
      tokview data train.jsonl -m smollm2,tekken --limit 2048
      tokview data articles.csv --field body -m qwen3
      tokview data train.jsonl -m smollm2 --format jsonl
    """
    data_set = DataSet(_path_among(path, given.file), given.encoding)
    source = data_set.source
    layout_options = LayoutOptions(Layout(layout) if layout else None, fields, as_chat)
    shape = _shape_of(data_set, layout_options)
    if not shape.is_chat:
        refuse_unused(f"in {shape.title}", {"--template": template})
    chat_options = ChatOptions(templates.template_called(template), None, specials, add_special, limit=limit)
    entrants = _entrants(named, shape, chat_options)
    summary = DataSummary.of_nothing(entrants)

    rows = _rows(data_set, shape, entrants, summary, prints_rows=output_format in (Format.JSONL, Format.CSV))
    if output_format is Format.JSONL:
        write_pieces(json.dumps(row_as_json(row, summary.names, shape)) + "\n" for row in rows)
    elif output_format is Format.CSV:
        _write_csv(rows, summary.names)
    else:
        for _ in rows:
            pass  # Going through them fills the summary.

    if output_format is Format.TABLE:
        show(data_report(source.name, source.format, shape, summary, palette()))
    elif output_format is Format.JSON:
        about_file = {"file": source.name, "format": source.format}
        print_json(about_file | summary_as_json(summary, shape, summary.histogram(HISTOGRAM_BINS)))
    else:
        hint(" ".join([f"Read as {shape.title}.", *reading_notes(shape, summary)]))
    return 1 if summary.problems else 0


def _path_among(argument: Path | None, option: Path | None) -> Path:
    if argument and option:
        raise TokviewError("name the file as an argument or with -f, not both")
    path = argument or option
    if not path and not has_piped_input():
        raise TokviewError("name a data set's file, or pipe it in")
    if path and path.is_dir():
        raise TokviewError(f"{path} is a folder; name a file in it, or count its files with `tokview count`")
    return path or STDIN


def _shape_of(data_set: DataSet, layout_options: LayoutOptions) -> Shape:
    with naming(data_set.source.name):
        try:
            return choose_shape(data_set.sample, layout_options)
        except UnclearLayout as error:
            if data_set.source.name.lower().endswith(_PROSE_SUFFIXES):
                raise TokviewError(f"if it is prose, `tokview count` counts it. As a table, {error}") from None
            raise


def _entrants(named: Named, shape: Shape, chat_options: ChatOptions) -> list[Entrant]:
    if not shape.is_chat or chat_options.template:
        if chat_options.template and chat_options.template.note:
            hint(chat_options.template.note)
        return [Entrant(tokenizer, chat_options) for tokenizer in named.load()]
    if not named.names:
        defaults = " and ".join(_DEFAULT_CHAT_FAMILIES)
        hint(f"these are the templates of {defaults}; -m names the model that you will train")
    entrants = []
    for name, bare in zip(named.names or _DEFAULT_CHAT_FAMILIES, named.load(_DEFAULT_CHAT_FAMILIES)):
        with naming(bare.name):
            tokenizer = templates.with_a_template(name, bare)
        if note := tokenizer.spec.source.template_note:
            hint(f"{tokenizer.name}: {note}")
        entrants.append(Entrant(tokenizer, chat_options))
    return entrants


def _rows(
    data_set: DataSet, shape: Shape, entrants: Sequence[Entrant], summary: DataSummary, *, prints_rows: bool
) -> Iterator[RowResult]:
    with progress_bar() as bar:
        # The bar would be drawn among the rows.
        progress = no_progress if prints_rows and sys.stdout.isatty() else bar
        for examined in data_set.examined(shape, entrants):
            summary.add(examined)
            progress(f"{summary.rows:,} rows", examined.bytes_read, data_set.source.size or None)
            yield from examined.rows


def _write_csv(rows: Iterator[RowResult], names: Sequence[str]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    headers = list(map(spreadsheet_text, names))
    writer.writerow(["row", "line", *headers, *(f"{name} trained" for name in headers), "problems"])
    for row in rows:
        measures = [row.longest(family) for family in range(len(names))]
        tokens = [measure.tokens if measure else None for measure in measures]
        trained = [measure.trained if measure else None for measure in measures]
        kinds = dict.fromkeys(problem.kind for problem in row.problems)
        writer.writerow([row.row, row.line, *tokens, *trained, "; ".join(kinds)])
