import sys

import click
from rich.text import Text

from inspector.analysis.decode.decoding import Decoded, decode_ids, rank_families
from inspector.catalog.families import installed_families
from inspector.cli import options
from inspector.cli.inputs import Given, Named, refuse_unused
from inspector.cli.output import palette, print_json, show
from inspector.display.decode import guess_table, labelled_text, reencoding_note, stream_table
from inspector.display.escape import safe
from inspector.display.text import heading
from inspector.errors import TokviewError
from inspector.text.pasted_ids import parse_ids


# Unknown options are let through because -100 is an id.
@click.command("decode", cls=options.StrictCommand, context_settings={"ignore_unknown_options": True})
@click.argument("ids", nargs=-1)
@options.file
@options.families
@click.option("--stream", is_flag=True, help="Show what each id emits, and what is still held.")
@options.output_format("text")
def command(
    ids: tuple[str, ...],
    given: Given,
    named: Named,
    stream: bool,
    output_format: str,
) -> None:
    """Turn pasted ids into text. With no -m, rank the installed families by how plausible the ids are.

    \b
    Examples:
      tokview decode -m gpt2 15496 995
      tokview decode "tensor([[9707, 1879, -100]])"
    """
    if output_format == "text":
        refuse_unused("in --format text", {"--stream": stream})
    rows = parse_ids(given._replace(text=" ".join(ids) if ids else None).read("list of ids"))
    tokenizers, guesses = named.load(installed_families()), []
    if not named.names and not rows[0]:
        raise TokviewError("no ids were given")
    if len(tokenizers) > 1:
        guesses = rank_families(tokenizers, [id for row in rows for id in row])
        tokenizers = tokenizers if named.names else [guesses[0].tokenizer]
    results = [(tokenizer.name, decode_ids(tokenizer, row)) for tokenizer in tokenizers for row in rows]
    if output_format == "text":
        text = "\n".join(decoded.text for _, decoded in results)
        sys.stdout.buffer.write((safe(text) + "\n" if sys.stdout.isatty() else text).encode())
    elif output_format == "json":
        sequences = [_as_json(*result) for result in results]
        ranking = [{"name": guess.tokenizer.name, "plausibility": round(guess.plausibility, 3)} for guess in guesses]
        print_json({"family": results[0][0], "text": results[0][1].text, "sequences": sequences, "ranking": ranking})
    else:
        colours = palette()
        if guesses:
            show(guess_table(guesses, colours), Text())
        for name, decoded in results:
            show(
                *[heading(name, colours)] * bool(guesses),
                *([stream_table(decoded.steps, colours), Text()] if stream else []),
            )
            show(labelled_text(decoded, colours), soft_wrap=True)
            if decoded.differs_at is not None:
                show(reencoding_note(decoded, colours))


def _as_json(name: str, decoded: Decoded) -> dict[str, object]:
    steps = [step._asdict() | {"bytes": step.bytes.hex(), "held": step.held.hex()} for step in decoded.steps]
    return {"family": name, **decoded._asdict(), "steps": steps}
