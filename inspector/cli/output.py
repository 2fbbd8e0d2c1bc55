"""Writing results. Rich is imported only by the commands that draw."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.errors import TokviewError
from inspector.progress import Progress
from inspector.storage import write_atomically

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress as Bar

    from inspector.analysis.vocab.audit import Audit
    from inspector.display.palette import Palette
    from inspector.engine.tokenizer import Tokenizer

_PIPED_WIDTH = 200


def palette() -> Palette:
    from inspector.display.palette import terminal_palette

    return terminal_palette(has_colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR"))


def show(*renderables: RenderableType, soft_wrap: bool = False) -> None:
    from rich.console import Console, Group

    on_terminal = sys.stdout.isatty()
    console = Console(
        force_terminal=on_terminal, width=None if on_terminal else _PIPED_WIDTH, markup=False, highlight=False
    )
    with console.capture() as captured:
        console.print(Group(*renderables), crop=False, soft_wrap=soft_wrap)
    # Tables pad their lines; unwrapped text is left as it is.
    lines = captured.get().split("\n")[:-1]
    sys.stdout.write("".join((line if soft_wrap else line.rstrip(" ")) + "\n" for line in lines))


def print_json(value: object) -> None:
    """ASCII only, so that no string in it can act on a terminal."""
    sys.stdout.write(json.dumps(value) + "\n")


def hint(message: str) -> None:
    from inspector.display.escape import one_line

    click.echo(f"tokview: {one_line(message)}", err=True)


def save(path: Path, content: bytes, *, inputs: tuple[Path | None, ...] = ()) -> None:
    if path.exists() and any(source and source.exists() and path.samefile(source) for source in inputs):
        raise TokviewError(f"{path} is the input, and would be overwritten")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)
        else:
            write_atomically(path.resolve(), content)
    except OSError as error:
        raise TokviewError(f"cannot write {path}: {error.strerror}") from None


def save_export(path: Path, draw: Callable[[Palette], RenderableType], source: Path | None) -> None:
    from inspector.display.export import exported
    from inspector.display.palette import LIGHT

    save(path, exported(draw(LIGHT), LIGHT, path), inputs=(source,))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on stderr, if that is a terminal. Nothing is drawn or imported until there is progress to show."""
    with ExitStack() as stack:
        bars: list[Bar] = []

        def report(name: str, done: int, total: int | None) -> None:
            if not sys.stderr.isatty():
                return
            from rich.console import Console
            from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn
            from rich.progress import Progress as Bar

            from inspector.display.escape import one_line

            if not bars:
                columns = (
                    TextColumn("{task.description}", markup=False),
                    BarColumn(),
                    TaskProgressColumn(),
                    TimeRemainingColumn(),
                )
                bars.append(stack.enter_context(Bar(*columns, console=Console(stderr=True), transient=True)))
                bars[0].add_task("", total=total)
            bars[0].update(bars[0].task_ids[0], description=one_line(name), completed=done, total=total)

        yield report


def audited(tokenizer: Tokenizer) -> Audit:
    from inspector.analysis.vocab.audit import audit_of

    with progress_bar() as report:
        return audit_of(tokenizer, report)
