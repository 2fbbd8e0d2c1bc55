"""Writing results. Rich is imported only by the commands that draw."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.errors import TokviewError
from inspector.progress import Progress, no_progress
from inspector.storage import write_atomically, write_in_place

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.progress import Progress as Bar
    from rich.style import Style

    from inspector.display.palette import Palette

# The exit status for an error. 1 means that a check found something.
FAILED = 2

# From this many characters or ids, a command that looks at each of them takes long enough to say that it is working.
LONG_INPUT = 100_000

_PIPED_WIDTH = 200
_CHARACTERS_IN_A_WRITE = 1 << 16


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"
    IDS = "ids"
    TEXT = "text"
    MARKDOWN = "markdown"


def palette() -> Palette:
    """Tokens have the shades of the theme that was last chosen in the app."""
    from inspector.display.depths import terminal_palette
    from inspector.display.palette import LIGHT
    from inspector.ui.settings import read_settings

    is_dark = read_settings().theme != LIGHT.name
    return terminal_palette(is_terminal=sys.stdout.isatty(), is_dark=is_dark)


def _console() -> Console:
    from rich.console import Console

    on_terminal = sys.stdout.isatty()
    width = None if on_terminal else _PIPED_WIDTH
    return Console(force_terminal=on_terminal, width=width, markup=False, highlight=False)


def output_width() -> int:
    return _console().width


def show(*renderables: RenderableType, soft_wrap: bool = False, is_long: bool = False) -> None:
    from rich.console import Group

    console = _console()
    with waiting_bar("drawing", is_long=is_long), console.capture() as captured:
        console.print(Group(*renderables), crop=False, soft_wrap=soft_wrap)
    lines = captured.get().split("\n")
    if not soft_wrap:
        # Tables pad their lines; unwrapped text is left as it is.
        lines = [line.rstrip(" ") for line in lines]
    sys.stdout.write("\n".join(lines))


def show_as_it_comes(renderable: RenderableType) -> None:
    """As `show` does, for something too long to hold."""
    unfinished = ""
    for text in _gathered(_with_styles(renderable, _console())):
        *lines, unfinished = (unfinished + text).split("\n")
        sys.stdout.write("\n".join([*map(str.rstrip, lines, repeat(" ")), ""]))
    sys.stdout.write(unfinished.rstrip(" "))


def _with_styles(renderable: RenderableType, console: Console) -> Iterator[str]:
    from rich.segment import Segment, Segments

    @cache
    def codes_around(style: Style) -> list[str]:
        with console.capture() as captured:
            console.print(Segments([Segment("\0", style)]), crop=False)
        return captured.get().split("\0")

    for text, style, _ in console.render(renderable):
        if text and style:
            yield text.join(codes_around(style))
        else:
            yield text


def write_pieces(pieces: Iterable[str]) -> None:
    for text in _gathered(pieces):
        sys.stdout.write(text)


def _gathered(pieces: Iterable[str]) -> Iterator[str]:
    """Small pieces are joined. That is quicker, and a short output is whole or, after an error, not begun."""
    held: list[str] = []
    size = 0
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size >= _CHARACTERS_IN_A_WRITE:
            yield "".join(held)
            held = []
            size = 0
    yield "".join(held)


def print_json(value: object) -> None:
    """ASCII only, so that no string in it can act on a terminal."""
    sys.stdout.write(json.dumps(value) + "\n")


def hint(message: str) -> None:
    from inspector.display.escape import one_line

    click.echo(f"tokview: {one_line(message)}", err=True)


def save(path: Path, content: bytes | Iterable[bytes], *, inputs: tuple[Path | None, ...] = ()) -> None:
    for source in filter(None, inputs):
        if path.exists() and source.exists() and path.samefile(source):
            raise TokviewError(f"{path} is the input, and would be overwritten")
    try:
        if path.exists() and not path.is_file():
            # Such as /dev/stdout, which must not be replaced.
            write_in_place(path, content)
        else:
            write_atomically(path.resolve(), content)
    except OSError as error:
        raise TokviewError(f"cannot write {path}: {error.strerror}") from None


def save_export(path: Path, draw: Callable[[Palette], RenderableType], source: Path | None) -> None:
    from inspector.display.export import export_pieces
    from inspector.display.palette import LIGHT

    save(path, export_pieces(draw(LIGHT), LIGHT, path), inputs=(source,))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on stderr, if that is a terminal. Nothing is drawn or imported until there is progress to show."""
    bar: Bar | None = None

    def show_progress(task: str, done: int, total: int | None) -> None:
        nonlocal bar
        from inspector.display.escape import one_line

        if bar is None:
            bar = _started_bar(total)
        bar.update(bar.task_ids[0], description=one_line(task), completed=done, total=total)

    try:
        yield show_progress if sys.stderr and sys.stderr.isatty() else no_progress
    finally:
        if bar is not None:
            bar.stop()


@contextmanager
def waiting_bar(task: str, *, is_long: bool) -> Iterator[None]:
    """For work that cannot say how far it is. Nothing may be printed inside."""
    with progress_bar() as progress:
        if is_long:
            progress(task, 0, None)
        yield


def _started_bar(total: int | None) -> Bar:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    bar.start()
    bar.add_task("", total=total)
    return bar
