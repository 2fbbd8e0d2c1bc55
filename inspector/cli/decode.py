import sys

import click
from rich.text import Text

from inspector.analysis.decode.decoding import DecodedBatch, DecodedRow, decode_batch
from inspector.analysis.decode.ids import DecodedId
from inspector.analysis.decode.plausibility import Guess
from inspector.catalog.families import installed_families
from inspector.cli import options
from inspector.cli.inputs import Given, Named, has_piped_input, refuse_unused
from inspector.cli.output import LONG_INPUT, Format, hint, palette, print_json, show, waiting_bar
from inspector.cli.pastes import list_option, suggesting_list_option
from inspector.display.decode.report import (
    findings,
    guess_table,
    labelled_text,
    reencoding_note,
    row_heading,
    stream_table,
)
from inspector.display.decode.strip import TokenStrip
from inspector.display.escape import safe
from inspector.display.text import heading, say
from inspector.text.pasted_ids.choice import Pasted, parse_paste
from inspector.text.reading import NotDecodable, decoded


# Unknown options are let through because -100 is an id.
@click.command("decode", cls=options.StrictCommand, context_settings={"ignore_unknown_options": True})
@click.argument("ids", nargs=-1)
@options.file
@options.families
@list_option
@click.option("--stream", is_flag=True, help="Show what each id emits, and what is still held.")
@options.output_format(Format.TEXT)
def command(
    ids: tuple[str, ...],
    given: Given,
    named: Named,
    *,
    wanted: str | None,
    stream: bool,
    output_format: Format,
) -> None:
    """Turn pasted ids into text. With no -m, rank the installed families by how plausible the ids are.

    \b
    Examples:
      tokview decode -m gpt2 15496 995
      tokview decode "tensor([[9707, 1879, -100]])"
      tokview decode -m qwen3 -f batch.txt --list labels
    """
    if output_format is Format.TEXT:
        refuse_unused("in --format text", {"--stream": stream})
    given = given._replace(text=" ".join(ids) if ids else None)
    text = _read(given)
    is_long = len(text) > LONG_INPUT
    with waiting_bar("reading", is_long=is_long), suggesting_list_option():
        pasted = parse_paste(text, wanted)
    tokenizers = named.load(installed_families())
    with waiting_bar("decoding", is_long=is_long):
        batch = decode_batch(pasted.rows, tokenizers, guess_family=not named.names)
    if output_format is Format.TEXT:
        _write_text(batch)
        _hint_at_findings(pasted, batch)
    elif output_format is Format.JSON:
        print_json(_batch_json(pasted, batch))
    else:
        _show_report(pasted, batch, with_stream=stream)


def _read(given: Given) -> str:
    """llama.cpp prints each token's raw bytes, so its listing is not UTF-8 where a token is part of a character."""
    is_from_bytes = given.text is None and (given.file or has_piped_input())
    if given.encoding or not is_from_bytes:
        return given.read("list of ids")
    data = given._replace(encoding="latin-1").read().encode("latin-1")
    try:
        return "".join(decoded([data], given.file or "stdin"))
    except NotDecodable:
        if b" -> '" not in data:
            raise
        return data.decode(errors="replace")


def _hint_at_findings(pasted: Pasted, batch: DecodedBatch) -> None:
    if pasted.note:
        hint(pasted.note)
    for row in batch.rows:
        for problem in row.problems:
            hint(f"row {row.number}: {problem.kind}: {problem.detail}")


def _write_text(batch: DecodedBatch) -> None:
    """A pipe gets the exact text, and a terminal only what cannot act on it."""
    text = "\n".join(row.decoded.text for row in batch.rows)
    if sys.stdout.isatty():
        text = safe(text) + "\n"
    sys.stdout.buffer.write(text.encode())


def _show_report(pasted: Pasted, batch: DecodedBatch, *, with_stream: bool) -> None:
    colours = palette()
    if pasted.note:
        show(say(pasted.note, colours.muted))
    if batch.guesses:
        show(guess_table(batch.guesses, colours), Text())
    has_several_names = len({row.name for row in pasted.rows}) > 1
    for row in batch.rows:
        if batch.guesses and row.number == 1:
            show(heading(row.family, colours))
        # Plain rows are a line each, and need no heading.
        if has_several_names or (len(pasted.rows) > 1 and (_has_strip(row) or row.problems)):
            show(row_heading(row, colours))
        _show_row(row, with_stream=with_stream)


def _has_strip(row: DecodedRow) -> bool:
    return bool(row.given.labels or row.given.mask)


def _show_row(row: DecodedRow, *, with_stream: bool) -> None:
    colours = palette()
    is_long = len(row.decoded.by_id) > LONG_INPUT
    if with_stream:
        with waiting_bar("drawing", is_long=is_long):
            steps = stream_table(row.decoded.by_id, colours)
        show(steps, Text(), is_long=is_long)
    show(labelled_text(row.decoded, colours), soft_wrap=True)
    if _has_strip(row):
        show(TokenStrip(row, colours), is_long=is_long)
    for line in findings(row, colours):
        show(line, soft_wrap=True)
    if row.decoded.differs_at is not None:
        show(reencoding_note(row.decoded, colours))


def _batch_json(pasted: Pasted, batch: DecodedBatch) -> dict[str, object]:
    first = batch.rows[0]
    return {
        "family": first.family,
        "text": first.decoded.text,
        "sequences": [_row_json(row) for row in batch.rows],
        "ranking": [_guess_json(guess) for guess in batch.guesses],
        "lists": pasted.names,
        "note": pasted.note,
    }


def _row_json(row: DecodedRow) -> dict[str, object]:
    return {
        "family": row.family,
        "steps": [_id_json(entry) for entry in row.decoded.by_id],
        "text": row.decoded.text,
        "reencoded": row.decoded.reencoded,
        "differs_at": row.decoded.differs_at,
        "row": row.number,
        "list": row.given.name,
        "ids": row.given.ids,
        "labels": row.given.labels,
        "attention_mask": row.given.mask,
        "trained": row.trained,
        "problems": [problem._asdict() for problem in row.problems],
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
