from pathlib import Path

import click
from rich.text import Text

from inspector.analysis.learn.train import Trainer
from inspector.catalog.splits import split_called
from inspector.cli import options
from inspector.cli.inputs import Given, refuse_unused
from inspector.cli.output import palette, print_json, progress_bar, save, show
from inspector.display.escape import label
from inspector.display.learn import learned_merges, progress_line
from inspector.display.text import heading, say
from inspector.formats.write_tokenizer_json import write_tokenizer_json

_MERGES_AT_EACH_END = 25
_MAX_MERGES = 1_000_000
_PROGRESS_EVERY = 200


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
    given: Given,
    wanted: int,
    split: str | None,
    no_split: bool,
    output: Path | None,
    output_format: str,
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
    trainer = Trainer(given.read(), split_called("gpt2" if split is None else split))
    with progress_bar() as report:
        for done in range(_PROGRESS_EVERY, wanted, _PROGRESS_EVERY):
            trainer.go_to(done)
            report("training", done, wanted)
    trainer.go_to(wanted)
    if output:
        save(output, write_tokenizer_json(trainer.spec()), inputs=(given.file,))
    if output_format == "json":
        merges = [
            {
                "rank": rank,
                "id": 256 + rank,
                "left": a.hex(),
                "right": b.hex(),
                "bytes": (a + b).hex(),
                "text": label(a + b),
                "count": count,
            }
            for rank, (a, b, count) in enumerate(trainer.merges)
        ]
        print_json({"bytes": trainer.byte_count, "tokens": trainer.token_count, "merges": merges})
        return
    ranks, colours = range(len(trainer.merges)), palette()
    shown = sorted({*ranks[:_MERGES_AT_EACH_END], *ranks[-_MERGES_AT_EACH_END:]})
    notes = ["No pair is left to merge."] * (len(ranks) < wanted) + [f"Saved to {output}."] * bool(output)
    show(learned_merges(trainer, shown, colours), Text(), heading(progress_line(trainer), colours), *map(say, notes))
