"""The options that commands share."""

from collections import Counter
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from inspector.catalog.names import listed_names, split_lists
from inspector.cli.inputs import Given, Named
from inspector.cli.output import Format
from inspector.text.reading import check_encoding

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

PATH = click.Path(path_type=Path, readable=False)


class StrictCommand(click.Command):
    """click keeps the last of two values for one option. That is how a default is overridden, but it loses input."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_completing = ctx.resilient_parsing
        if not is_completing:
            self._refuse_repeats(ctx, args)
        return super().parse_args(ctx, args)

    def _refuse_repeats(self, ctx: click.Context, args: list[str]) -> None:
        parser = self.make_parser(ctx)
        _values, _rest, options_given = parser.parse_args(args.copy())
        for option, count in Counter(options_given).items():
            if count > 1 and _takes_one_input(option):
                name = option.opts[0]
                raise click.UsageError(f"{name} is given {count} times, and takes one value.", ctx)


def _takes_one_input(option: click.Parameter) -> bool:
    is_plain_option = isinstance(option, click.Option) and not option.multiple and not option.is_flag
    return is_plain_option and not isinstance(option.type, click.Choice | click.IntRange)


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
            values[name] = kind(**fields)
            return command(**values)

        return gather

    return decorate


def complete_family(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
    names = [name for name in listed_names() if name.startswith(incomplete)]
    return names or [CompletionItem(incomplete, type="file")]


def _checked_encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    if name is not None:
        check_encoding(name)
    return name


def _lists_split(ctx: click.Context, param: click.Parameter, names: tuple[str, ...]) -> list[str]:
    return split_lists(names)


def _as_format(ctx: click.Context, param: click.Parameter, name: str) -> Format:
    return Format(name)


def output_format(*more: Format) -> Decorator:
    names = [choice.value for choice in (Format.TABLE, Format.JSON, *more)]
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(names),
        default=Format.TABLE.value,
        callback=_as_format,
        help="table is for people.",
    )


rules = _together(
    click.option(
        "--like", metavar="FAMILY", shell_complete=complete_family, help="The rules for a file that has none."
    ),
    click.option("--pattern", metavar="REGEX", help="The split pattern for a file that has none."),
    _gathered("named", Named),
)
split = click.option(
    "--split",
    metavar="FAMILY|REGEX",
    shell_complete=complete_family,
    help="Try each tokenizer with this split in the place of its own; none for no split.",
)
families = _together(
    click.option(
        "-m",
        "--model",
        "names",
        metavar="FAMILY",
        multiple=True,
        shell_complete=complete_family,
        callback=_lists_split,
        help="A family, model name, Hugging Face repo or address, file or model folder. Repeatable, or a comma list.",
    ),
    split,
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
