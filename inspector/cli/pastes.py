"""How a command lets the user choose among a paste's lists."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from inspector.errors import TokviewError
from inspector.text.pasted_ids.choice import UnclearPaste

list_option = click.option("--list", "wanted", metavar="NAME", help="Which list to read, where the paste has several.")


@contextmanager
def suggesting_list_option() -> Iterator[None]:
    try:
        yield
    except UnclearPaste as unclear:
        raise TokviewError(f"{unclear}; choose one with --list NAME") from None
