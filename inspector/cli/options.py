"""The options that commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from inspector.analysis.reading import check_encoding
from inspector.catalog.families import families as catalog
from inspector.cli.inputs import Given, Named

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

PATH = click.Path(path_type=Path, readable=False)


def _together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _gathered(name: str, kind: type[Given] | type[Named]) -> Decorator:
    """Hand a command the options that are this kind's fields as one argument."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**values: Any) -> Any:
            fields = {field: values.pop(field) for field in kind._fields if field in values}
            return command(**values, **{name: kind(**fields)})

        return gather

    return decorate


def complete_family(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
    names = [name for family in catalog().values() for name in (family.name, *family.aliases)]
    return [name for name in names if name.startswith(incomplete)] or [CompletionItem(incomplete, type="file")]


def _checked_encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    if name is not None:
        check_encoding(name)
    return name


def output_format(*more: str) -> Decorator:
    choices = click.Choice(["table", "json", *more])
    return click.option("--format", "output_format", type=choices, default="table", help="table is for people.")


rules = _together(
    click.option(
        "--like", metavar="FAMILY", shell_complete=complete_family, help="The rules for a file that has none."
    ),
    click.option("--pattern", metavar="REGEX", help="The split pattern for a file that has none."),
    _gathered("named", Named),
)
families = _together(
    click.option(
        "-m",
        "--model",
        "names",
        metavar="FAMILY",
        multiple=True,
        shell_complete=complete_family,
        help="A family, model name, Hugging Face repo id, file or model folder. Repeatable.",
    ),
    rules,
)
file = _together(
    click.option("-f", "--file", type=PATH, metavar="FILE", help="Read from a file; - is stdin."),
    click.option(
        "--encoding",
        metavar="NAME",
        callback=_checked_encoding,
        help="A file's encoding. By default UTF-8, or what its byte-order mark says.",
    ),
    _gathered("given", Given),
)
text = _together(click.argument("text", required=False), file)
modes = _together(
    click.option(
        "--specials",
        type=click.Choice(["parse", "text", "ordinary"]),
        default="parse",
        help="Which added tokens match in the text: all, those not marked special, or none.",
    ),
    click.option("--add-special", is_flag=True, help="Add what the tokenizer adds itself, such as BOS."),
)
export = click.option("--export", type=PATH, metavar="FILE", help="Also write it as an .svg or .html file.")
