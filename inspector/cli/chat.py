import sys

import click

from inspector.analysis.chat.conversation import ChosenRow, Conversation, choose_row
from inspector.analysis.chat.review import ChatOptions, PendingReview, Review
from inspector.catalog.files import naming
from inspector.cli import options, templates
from inspector.cli.inputs import Given, Named
from inspector.cli.output import FAILED, LONG_INPUT, Format, hint, palette, print_json, show, waiting_bar
from inspector.display.cells import Look
from inspector.display.chat import ChatBoard, ChatOutcome, Obstacle, Unreviewed, chat_report
from inspector.display.escape import safe
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError


@click.command("chat", cls=options.StrictCommand)
@options.text
@options.families
@click.option("--row", type=click.IntRange(min=1), default=1, metavar="N", help="Which of several conversations.")
@templates.option
@click.option(
    "--generation-prompt/--no-generation-prompt",
    default=None,
    help="End with the opening of a reply. By default, unless the last message is the assistant's.",
)
@click.option("--continue-final-message", is_flag=True, help="Leave the last message open, for the model to go on.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Flag a conversation of more than N tokens.")
@options.modes
@options.output_format(Format.TEXT)
def command(
    *,
    given: Given,
    named: Named,
    row: int,
    template: str | None,
    generation_prompt: bool | None,
    continue_final_message: bool,
    limit: int | None,
    specials: Specials,
    add_special: bool,
    output_format: Format,
) -> int:
    """Render each model's chat template on messages, tokenize the result, and check it.

    The messages are a list, or an object with "messages" and "tools", in JSON, JSONL or Python. ShareGPT is read too.
    An argument that names a file reads that file. A template that is not here yet is fetched from its maker.

    \b
    Examples:
      tokview chat -m smollm2,tekken -f messages.json
      tokview chat -m smollm2 -f train.jsonl --row 3
      tokview chat -m smollm2 '[{"role": "user", "content": "Hi"}]'
    """
    if not named.names:
        raise TokviewError("name a tokenizer with -m, such as -m smollm2, or several, such as -m smollm2,tekken")
    if output_format is Format.TEXT and len(named.names) > 1:
        raise TokviewError("--format text is one family's exact prompt; name only one, or use --format json")
    if generation_prompt and continue_final_message:
        raise TokviewError("--generation-prompt opens a new reply and --continue-final-message does not; give one")
    if given.file_named_by_text and not given.file:
        given = Given(file=given.file_named_by_text, encoding=given.encoding)
    messages = given.read("list of messages")
    with naming(given.file or "the messages"):
        chosen = choose_row(messages, row)
    chat_options = ChatOptions(
        templates.template_called(template), generation_prompt, specials, add_special, continue_final_message, limit
    )
    is_long = len(messages) > LONG_INPUT
    outcomes = [
        _outcome(name, tokenizer, chosen.conversation, chat_options, is_long=is_long)
        for name, tokenizer in zip(named.names, named.load())
    ]
    if len(outcomes) == 1:
        _print_one(outcomes[0], chosen, output_format, is_long=is_long)
    else:
        _print_several(outcomes, chosen, output_format, is_long=is_long)
    for note in chosen.left_out:
        hint(note)
    if chosen.row_count > 1:
        hint("--row N takes another, and `tokview data` checks them all")
    return max(map(_status, outcomes))


def _outcome(
    name: str, tokenizer: Tokenizer, conversation: Conversation, chat_options: ChatOptions, *, is_long: bool
) -> ChatOutcome:
    """One family's failure does not cost the others their result."""
    try:
        if chat_options.template is None:
            tokenizer = templates.with_a_template(name, tokenizer)
    except TokviewError as error:
        return Unreviewed(tokenizer.name, Obstacle.MISSING, str(error))
    try:
        with waiting_bar("rendering", is_long=is_long):
            return PendingReview(tokenizer, conversation, chat_options).result()
    except TokviewError as error:
        return Unreviewed(tokenizer.name, Obstacle.FAILING, str(error))


def _status(outcome: ChatOutcome) -> int:
    if isinstance(outcome, Unreviewed):
        return FAILED
    return 1 if outcome.problems else 0


def _print_one(outcome: ChatOutcome, chosen: ChosenRow, output_format: Format, *, is_long: bool) -> None:
    if isinstance(outcome, Unreviewed):
        raise TokviewError(f"{outcome.name}: {outcome.reason}")
    if outcome.template_note:
        hint(f"{outcome.tokenizer.name}: {outcome.template_note}")
    if output_format is Format.TEXT:
        _write_text(outcome.rendering.text)
    elif output_format is Format.JSON:
        print_json(_as_json(outcome) | _place(chosen))
    else:
        show(chat_report(outcome, Look(palette())), is_long=is_long)


def _print_several(outcomes: list[ChatOutcome], chosen: ChosenRow, output_format: Format, *, is_long: bool) -> None:
    if output_format is Format.JSON:
        print_json({"families": list(map(_as_json, outcomes))} | _place(chosen))
    else:
        show(ChatBoard(outcomes, Look(palette())), is_long=is_long)
    for outcome in outcomes:
        if isinstance(outcome, Unreviewed):
            hint(f"{outcome.name}: {outcome.reason}")


def _write_text(text: str) -> None:
    """Exactly, unless a terminal would obey it."""
    if sys.stdout.isatty():
        text = safe(text)
    sys.stdout.buffer.write(text.encode())


def _place(chosen: ChosenRow) -> dict[str, object]:
    return {"row": chosen.row, "row_count": chosen.row_count}


def _as_json(outcome: ChatOutcome) -> dict[str, object]:
    if isinstance(outcome, Unreviewed):
        return {"name": outcome.name, "error": outcome.reason}
    return {
        "name": outcome.tokenizer.name,
        "text": outcome.rendering.text,
        "ids": list(outcome.tokens.ids),
        "tokens": _tokens_as_json(outcome),
        "problems": [problem._asdict() for problem in outcome.problems],
        "checked": outcome.checked,
        "notes": outcome.notes,
        "count": len(outcome.tokens),
        "template_count": len(outcome.tokens) - outcome.content_token_count,
        "content_count": outcome.content_token_count,
        "trained_count": outcome.trained_count,
        "trained_reason": outcome.trained_reason,
        "template_note": outcome.template_note,
    }


def _tokens_as_json(review: Review) -> list[dict[str, object]]:
    return [
        {
            "id": token.id,
            "bytes": token.bytes.hex(),
            "start": token.start,
            "end": token.end,
            "origin": review.rendering.origin(token.start, token.end),
            "trained": review.trained[index] if review.trained else None,
        }
        for index, token in enumerate(review.tokens)
    ]
