from pathlib import Path

import click
from rich.text import Text

from inspector.analysis.learn.train import FIRST_LEARNED_ID, Learned, train
from inspector.catalog.splits import split_called
from inspector.cli import options
from inspector.cli.inputs import Given, refuse_unused
from inspector.cli.output import Format, palette, print_json, progress_bar, save, show
from inspector.display.escape import label
from inspector.display.learn.charts import learned_merges, progress_line
from inspector.display.text import heading, say
from inspector.formats.write_tokenizer_json import write_tokenizer_json

_MERGES_AT_EACH_END = 25
_MAX_MERGES = 1_000_000


@click.command("train", cls=options.StrictCommand)
@options.text
@click.option(
    "--merges",
    "wanted",
    type=click.IntRange(0, _MAX_MERGES),
    default=100,
    metavar="N",
    help="How many merges to learn; 100 by default.",
)
@click.option(
    "--split",
    "--pattern",
    metavar="FAMILY|REGEX",
    shell_complete=options.complete_family,
    help="The split: a family's, a regex, or none. gpt2's by default.",
)
@click.option("--no-split", is_flag=True, help="The same as --split none.")
@click.option("-o", "--output", type=options.PATH, metavar="FILE", help="Save the result as a tokenizer.json.")
@options.output_format()
def command(
    *,
    given: Given,
    wanted: int,
    split: str | None,
    no_split: bool,
    output: Path | None,
    output_format: Format,
) -> None:
    """Learn a small byte-level BPE from a text.

    \b
    Examples:
      tokview train aaabdaaabac --merges 3 --split none
      tokview train -f corpus.txt --merges 1000 -o tokenizer.json
    """
    if no_split:
        refuse_unused("beside --no-split", {"--split": split not in (None, "none")})
        split = "none"
    text = given.read()
    splits = split_called("gpt2" if split is None else split)
    with progress_bar() as progress:
        learned = train(text, splits, wanted, progress)
    if output:
        save(output, write_tokenizer_json(learned.spec()), inputs=(given.file,))
    if output_format is Format.JSON:
        print_json(_as_json(learned))
        return
    _show_merges(learned)
    if len(learned.merges) < wanted:
        show(say("No pair is left to merge."))
    if output:
        show(say(f"Saved to {output}."))


def _show_merges(learned: Learned) -> None:
    colours = palette()
    ranks = range(len(learned.merges))
    at_the_ends = {*ranks[:_MERGES_AT_EACH_END], *ranks[-_MERGES_AT_EACH_END:]}
    show(learned_merges(learned, sorted(at_the_ends), colours), Text(), heading(progress_line(learned), colours))


def _as_json(learned: Learned) -> dict[str, object]:
    merges = [
        {
            "rank": rank,
            "id": FIRST_LEARNED_ID + rank,
            "left": pair.left.hex(),
            "right": pair.right.hex(),
            "bytes": (pair.left + pair.right).hex(),
            "text": label(pair.left + pair.right),
            "count": pair.occurrences,
        }
        for rank, pair in enumerate(learned.merges)
    ]
    return {"bytes": learned.byte_count, "tokens": learned.token_count, "merges": merges}
