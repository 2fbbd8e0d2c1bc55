"""The chat template that a command uses for a family."""

from pathlib import Path

import click

from inspector.analysis.chat.templates import CHATML, ChatTemplate
from inspector.catalog.templates import fetch_templates, kept_templates, repo_to_ask, with_templates
from inspector.cli.output import progress_bar
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.files import read_file

_GENERIC = "chatml"
_ADVICE = f"Open the model's folder or GGUF, give --template FILE, or use --template {_GENERIC}, a generic one"

option = click.option(
    "--template", metavar="FILE|chatml", help="Instead of the model's own template: a Jinja file, or generic ChatML."
)


def template_called(name: str | None) -> ChatTemplate | None:
    if name is None:
        return None
    if name.lower() == _GENERIC:
        return CHATML
    return ChatTemplate(read_file(Path(name)))


def with_a_template(name: str, tokenizer: Tokenizer) -> Tokenizer:
    """One that is not here yet is fetched from its maker."""
    try:
        if repo := repo_to_ask(name, tokenizer):
            with progress_bar() as progress:
                makers = kept_templates(repo) or fetch_templates(repo, progress)
            return with_templates(tokenizer, makers)
        if not tokenizer.spec.chat_templates:
            raise TokviewError("it comes with no chat template")
    except TokviewError as error:
        raise TokviewError(f"{error}. {_ADVICE}.") from None
    return tokenizer
