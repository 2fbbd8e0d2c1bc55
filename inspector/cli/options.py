"""The options that commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)


def _together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def complete_family(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    from inspector.catalog.families import families

    names = [name for family in families().values() for name in (family.name, *family.aliases)]
    return [name for name in names if name.startswith(incomplete)] or [CompletionItem(incomplete, type="file")]


def _checked_encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    if name is not None:
        from inspector.analysis.reading import check_encoding

        check_encoding(name)
    return name


def rules(command: Command) -> Command:
    return _together(
        click.option(
            "--like", metavar="FAMILY", shell_complete=complete_family, help="The rules for a table that states none."
        ),
        click.option("--pattern", metavar="REGEX", help="The split pattern for a table that states none."),
    )(command)


def families(command: Command) -> Command:
    help = "A family, model name, Hugging Face repo id, file or model folder. Repeatable."
    return click.option(
        "-m", "--model", "names", metavar="FAMILY", multiple=True, shell_complete=complete_family, help=help
    )(rules(command))


def encoding(command: Command) -> Command:
    help = "A file's encoding. By default UTF-8, or what its byte-order mark says."
    return click.option("--encoding", metavar="NAME", callback=_checked_encoding, help=help)(command)


def file(command: Command) -> Command:
    return click.option("-f", "--file", type=PATH, metavar="FILE", help="Read from a file; - is stdin.")(
        encoding(command)
    )


def text(command: Command) -> Command:
    return click.argument("text", required=False)(file(command))


def specials(command: Command) -> Command:
    help = "Which added tokens match in the text: all, those not marked special, or none."
    return click.option("--specials", type=click.Choice(["parse", "text", "ordinary"]), default="parse", help=help)(
        command
    )


def modes(command: Command) -> Command:
    add_special = click.option("--add-special", is_flag=True, help="Add what the tokenizer adds itself, such as BOS.")
    return specials(add_special(command))


def output_format(*more: str) -> Callable[[Command], Command]:
    choices = click.Choice(["table", "json", *more])
    return click.option("--format", "output_format", type=choices, default="table", help="table is for people.")


def export(command: Command) -> Command:
    return click.option("--export", type=PATH, metavar="FILE", help="Also write it as an .svg or .html file.")(command)
