"""The `tokview` command: one thin module for each subcommand, imported only when it runs."""

import errno
import gc
import importlib
import io
import os
import sys

import click

from inspector import __version__
from inspector.cli.output import FAILED, hint
from inspector.errors import TokviewError

# Each command's module, in the order in which the help lists them.
COMMANDS = {
    "encode": "inspector.cli.compare.encode",
    "explain": "inspector.cli.explain",
    "decode": "inspector.cli.decode",
    "count": "inspector.cli.data.count",
    "data": "inspector.cli.data.sets",
    "probe": "inspector.cli.compare.probe",
    "audit": "inspector.cli.vocab.audit",
    "vocab": "inspector.cli.vocab.search",
    "parity": "inspector.cli.parity",
    "chat": "inspector.cli.chat",
    "train": "inspector.cli.learn.train",
    "learn": "inspector.cli.learn.tour",
    "families": "inspector.cli.catalog.families",
    "fetch": "inspector.cli.catalog.fetch",
    "pack": "inspector.cli.catalog.pack",
    "completion": "inspector.cli.completion",
    "app": "inspector.cli.app",
}
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
# As a shell reports a process that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141
# How like a command a first word must be, from 0 to 1, to be taken for a slip.
_LIKENESS_OF_A_SLIP = 0.85
# The same, where the app would refuse the arguments anyway.
_LIKENESS_OF_A_GUESS = 0.6


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(COMMANDS[cmd_name]).command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that does not start with a command is for the app."""
        is_completing = ctx.resilient_parsing
        if is_completing or (args and args[0] in (*COMMANDS, "-h", "--help", "--version")):
            return super().parse_args(ctx, args)
        if len(args) > 1 and not args[0].startswith("-") and not os.path.isfile(args[0]):  # noqa: PTH113 - never raises
            from difflib import get_close_matches

            likeness = _LIKENESS_OF_A_SLIP if self._suits_the_app(ctx, args) else _LIKENESS_OF_A_GUESS
            for command in get_close_matches(args[0], COMMANDS, n=1, cutoff=likeness):
                ctx.fail(f"No command is called {args[0]!r}. Did you mean {command}?")
        return super().parse_args(ctx, ["app", *args])

    def _suits_the_app(self, ctx: click.Context, args: list[str]) -> bool:
        """With the first word as its text."""
        app: click.Command = importlib.import_module(COMMANDS["app"]).command
        try:
            values, extra_arguments, _order = app.make_parser(ctx).parse_args(args.copy())
        except click.UsageError:
            return False
        return not extra_arguments and not isinstance(values.get("file"), str)

    def invoke(self, ctx: click.Context) -> object:
        # click would turn both of these into status 1, which here means a mismatch.
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except OSError as error:
            if not _is_closed_pipe(error):
                raise
            _silence_stdout()
            ctx.exit(_PIPE_CLOSED)
        return result


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="tokview", message="%(prog)s %(version)s")
def tokview() -> None:
    """See how several model families cut the same text into tokens, and why they differ.

    With no command, tokview opens the app.

    \b
    Examples:
      tokview
      tokview prompt.txt
      tokview "47 + 38 = strawberry" -m gpt2 -m qwen3
      tokview encode -m gpt2 "Hello world"
    """


def _is_closed_pipe(error: OSError) -> bool:
    if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
        return True
    return isinstance(error, BrokenPipeError)


def _silence_stdout() -> None:
    """What is still buffered cannot be written, and Python would try again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> int:
    hint(message)
    return FAILED


def _as_sentence(message: str) -> str:
    """Some of click's messages have several lines, and some no full stop."""
    line = " ".join(message.split())
    return line if line.endswith((".", "?", "?)")) else f"{line}."


def run(arguments: list[str] | None = None) -> int:
    try:
        return tokview.main(arguments, "tokview", standalone_mode=False, windows_expand_args=False) or 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "tokview"
        return _fail(f"{_as_sentence(error.format_message())} See `{command} --help`.")
    except TokviewError as error:
        return _fail(str(error))
    except OSError as error:
        if error.filename:
            return _fail(f"{error.filename}: {error.strerror}")
        _silence_stdout()
        return _fail(error.strerror or str(error))
    except MemoryError:
        return _fail("there is not enough memory for this input")
    except click.Abort:
        return _INTERRUPTED


def main() -> None:
    # Modules and vocabularies are a million objects that never become garbage. Looking through them for cycles
    # slows the start and later pauses typing, so the collector runs seldom, and the app freezes them once it is up.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A download asks for its files and nothing else.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if not (sys.stderr and sys.stderr.isatty()):
        # A person should see why a download is waiting. A script is promised one line for an error.
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    status = run()
    gc.freeze()
    sys.exit(status)
