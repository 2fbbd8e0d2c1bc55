import sys

import click
from rich.text import Text

from inspector.analysis.decode.decoding import DecodedBatch, DecodedRow, decode_batch
from inspector.analysis.decode.ids import DecodedId
from inspector.analysis.decode.plausibility import Guess
from inspector.catalog.families import installed_families
from inspector.cli import options
from inspector.cli.inputs import Given, Named, refuse_unused
from inspector.cli.output import LONG_INPUT, Format, palette, print_json, show, waiting_bar
from inspector.display.decode import guess_table, labelled_text, reencoding_note, stream_table
from inspector.display.escape import safe
from inspector.display.text import heading
from inspector.text.pasted_ids import parse_ids


# Unknown options are let through because -100 is an id.
@click.command("decode", cls=options.StrictCommand, context_settings={"ignore_unknown_options": True})
@click.argument("ids", nargs=-1)
@options.file
@options.families
@click.option("--stream", is_flag=True, help="Show what each id emits, and what is still held.")
@options.output_format(Format.TEXT)
def command(
    ids: tuple[str, ...],
    given: Given,
    named: Named,
    *,
    stream: bool,
    output_format: Format,
) -> None:
    """Turn pasted ids into text. With no -m, rank the installed families by how plausible the ids are.

    \b
    Examples:
      tokview decode -m gpt2 15496 995
      tokview decode "tensor([[9707, 1879, -100]])"
    """
    if output_format is Format.TEXT:
        refuse_unused("in --format text", {"--stream": stream})
    given = given._replace(text=" ".join(ids) if ids else None)
    pasted = given.read("list of ids")
    is_long = len(pasted) > LONG_INPUT
    with waiting_bar("reading", is_long=is_long):
        rows = parse_ids(pasted)
    tokenizers = named.load(installed_families())
    with waiting_bar("decoding", is_long=is_long):
        batch = decode_batch(rows, tokenizers, guess_family=not named.names)
    if output_format is Format.TEXT:
        _write_text(batch)
    elif output_format is Format.JSON:
        print_json(_batch_json(batch))
    else:
        _show_report(batch, with_stream=stream)


def _write_text(batch: DecodedBatch) -> None:
    """A pipe gets the exact text, and a terminal only what cannot act on it."""
    text = "\n".join(row.decoded.text for row in batch.rows)
    if sys.stdout.isatty():
        text = safe(text) + "\n"
    sys.stdout.buffer.write(text.encode())


def _show_report(batch: DecodedBatch, *, with_stream: bool) -> None:
    colours = palette()
    if batch.guesses:
        show(guess_table(batch.guesses, colours), Text())
    for family, decoded in batch.rows:
        if batch.guesses:
            show(heading(family, colours))
        if with_stream:
            is_long = len(decoded.by_id) > LONG_INPUT
            with waiting_bar("drawing", is_long=is_long):
                steps = stream_table(decoded.by_id, colours)
            show(steps, Text(), is_long=is_long)
        show(labelled_text(decoded, colours), soft_wrap=True)
        if decoded.differs_at is not None:
            show(reencoding_note(decoded, colours))


def _batch_json(batch: DecodedBatch) -> dict[str, object]:
    first = batch.rows[0]
    return {
        "family": first.family,
        "text": first.decoded.text,
        "sequences": [_row_json(row) for row in batch.rows],
        "ranking": [_guess_json(guess) for guess in batch.guesses],
    }


def _row_json(row: DecodedRow) -> dict[str, object]:
    return {
        "family": row.family,
        "steps": [_id_json(entry) for entry in row.decoded.by_id],
        "text": row.decoded.text,
        "reencoded": row.decoded.reencoded,
        "differs_at": row.decoded.differs_at,
    }


def _id_json(entry: DecodedId) -> dict[str, object]:
    return {
        "id": entry.id,
        "held": entry.held.hex(),
        "bytes": entry.bytes.hex(),
        "emitted": entry.emitted,
        "label": entry.label,
    }


def _guess_json(guess: Guess) -> dict[str, object]:
    return {"name": guess.tokenizer.name, "plausibility": round(guess.plausibility, 3)}
