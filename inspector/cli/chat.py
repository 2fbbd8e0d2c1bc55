import sys
from pathlib import Path

import click

from inspector.analysis.chat.conversation import read_conversation
from inspector.analysis.chat.review import ChatOptions, PendingReview, Review
from inspector.analysis.chat.templates import ChatTemplate
from inspector.catalog.files import naming
from inspector.cli import options
from inspector.cli.inputs import Given, Named
from inspector.cli.output import LONG_INPUT, Format, hint, palette, print_json, show, waiting_bar
from inspector.display.cells import Look
from inspector.display.chat import ChatReport
from inspector.display.escape import safe
from inspector.engine.spec import Specials
from inspector.text.files import read_file


@click.command("chat", cls=options.StrictCommand)
@options.text
@options.families
@click.option(
    "--template", type=options.PATH, metavar="FILE", help="A Jinja template to use instead of the model's own."
)
@click.option(
    "--generation-prompt/--no-generation-prompt",
    default=None,
    help="End with the opening of a reply. By default, unless the last message is the assistant's.",
)
@options.modes
@options.output_format(Format.TEXT)
def command(
    *,
    given: Given,
    named: Named,
    template: Path | None,
    generation_prompt: bool | None,
    specials: Specials,
    add_special: bool,
    output_format: Format,
) -> int:
    """Render a chat template on messages, tokenize the result, and check it.

    The messages are JSON: a list, or an object with "messages" and "tools".

    \b
    Examples:
      tokview chat -m smollm2 -f messages.json
      tokview chat -m smollm2 '[{"role": "user", "content": "Hi"}]'
    """
    messages = given.read("list of messages")
    with naming(given.file or "the messages"):
        conversation = read_conversation(messages)
    own_template = ChatTemplate(read_file(template)) if template else None
    tokenizer = named.load_one()
    chat_options = ChatOptions(own_template, generation_prompt, specials, add_special)
    is_long = len(messages) > LONG_INPUT
    with waiting_bar("rendering", is_long=is_long):
        review = PendingReview(tokenizer, conversation, chat_options).result()
    if review.template_note:
        hint(f"{tokenizer.name}: {review.template_note}")
    if output_format is Format.TEXT:
        _write_text(review.rendering.text)
    elif output_format is Format.JSON:
        print_json(_as_json(review))
    else:
        show(ChatReport(review, Look(palette())), is_long=is_long)
    return 1 if review.problems else 0


def _write_text(text: str) -> None:
    """Exactly, unless a terminal would obey it."""
    if sys.stdout.isatty():
        text = safe(text)
    sys.stdout.buffer.write(text.encode())


def _as_json(review: Review) -> dict[str, object]:
    tokens = [
        {
            "id": token.id,
            "bytes": token.bytes.hex(),
            "start": token.start,
            "end": token.end,
            "origin": review.rendering.origin(token.start, token.end),
        }
        for token in review.tokens
    ]
    return {
        "text": review.rendering.text,
        "ids": list(review.tokens.ids),
        "tokens": tokens,
        "problems": [problem._asdict() for problem in review.problems],
    }
