import click

from inspector.analysis.compare.probe import probe
from inspector.catalog.families import installed_families
from inspector.cli import options
from inspector.cli.inputs import Named
from inspector.cli.output import Format, palette, print_json, show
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
        show(table(_HEADERS, rows, palette()))


def _in_words(finding: object) -> str:
    if isinstance(finding, str):
        return finding
    return "yes" if finding else "no"
