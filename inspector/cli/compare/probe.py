import click
from rich.cells import cell_len
from rich.text import Text

from inspector.analysis.compare.probe import probe
from inspector.catalog.families import installed_families
from inspector.cli import options
from inspector.cli.inputs import Named
from inspector.cli.output import Format, output_width, palette, print_json, show
from inspector.display.text import table

_HEADERS = (
    "family",
    "digits",
    "merges digits",
    "leading space",
    "space runs",
    "case",
    "normalises",
    "rare bytes",
    "lossless",
    "adds",
)
_COLUMN_GAP = 2


@click.command("probe", cls=options.StrictCommand)
@options.families
@options.output_format()
def command(named: Named, output_format: Format) -> None:
    """Find out how each family treats digits, spaces, case and rare bytes, by running it.

    \b
    Examples:
      tokview probe
      tokview probe -m gpt2 -m qwen3 --format json
    """
    probes = [(tokenizer.name, probe(tokenizer)) for tokenizer in named.load(installed_families())]
    if output_format is Format.JSON:
        print_json({"families": [{"name": name, **found._asdict()} for name, found in probes]})
    else:
        rows = [[name, *map(_in_words, found)] for name, found in probes]
        _show_tables(rows)


def _show_tables(rows: list[list[str]]) -> None:
    for number, columns in enumerate(_columns_that_fit(rows, output_width())):
        if number > 0:
            show(Text())
        headers = [_HEADERS[column] for column in columns]
        show(table(headers, [_cells(row, columns) for row in rows], palette()))


def _columns_that_fit(rows: list[list[str]], width: int) -> list[list[int]]:
    """Ten columns in a narrow terminal would break every word, so they go in several tables, each with the names."""
    widths = [max(map(cell_len, cells)) for cells in zip(_HEADERS, *rows)]
    tables: list[list[int]] = []
    room = 0
    for column in range(1, len(_HEADERS)):
        needed = _COLUMN_GAP + widths[column]
        if needed > room:
            tables.append([0])
            room = width - widths[0]
        tables[-1].append(column)
        room -= needed
    return tables


def _cells(row: list[str], columns: list[int]) -> list[str]:
    return [row[column] for column in columns]


def _in_words(finding: object) -> str:
    if isinstance(finding, str):
        return finding
    return "yes" if finding else "no"
