import sys
from pathlib import Path

import click

from inspector.analysis.chat.conversation import read_conversation
from inspector.analysis.chat.review import review_chat
from inspector.catalog.files import naming
from inspector.cli import options
from inspector.cli.inputs import Given, Named
from inspector.cli.output import hint, palette, print_json, show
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
@options.output_format("text")
def command(
    given: Given,
    named: Named,
    template: Path | None,
    generation_prompt: bool | None,
    specials: Specials,
    add_special: bool,
    output_format: str,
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
    if generation_prompt is None:
        generation_prompt = conversation.messages[-1]["role"] != "assistant"
    source, tokenizer = read_file(template) if template else None, named.load_one()
    review = review_chat(
        tokenizer, conversation, source, generation_prompt=generation_prompt, specials=specials, add_special=add_special
    )
    if review.template_note:
        hint(f"{tokenizer.name}: {review.template_note}")
    rendered = review.rendering.text
    if output_format == "text":
        sys.stdout.buffer.write((safe(rendered) if sys.stdout.isatty() else rendered).encode())
    elif output_format == "json":
        tokens = [
            {
                "id": t.id,
                "bytes": t.bytes.hex(),
                "start": t.start,
                "end": t.end,
                "origin": review.origin(t.start, t.end),
            }
            for t in review.tokens
        ]
        problems = [problem._asdict() for problem in review.problems]
        print_json({"text": rendered, "ids": list(review.tokens.ids), "tokens": tokens, "problems": problems})
    else:
        show(ChatReport(review, Look(palette())))
    return int(bool(review.problems))
