from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

import click

from inspector.catalog.rules import NO_RULES
from inspector.cli import options
from inspector.cli.inputs import Given, Named, has_piped_input
from inspector.engine.spec import Specials
from inspector.errors import TokviewError
from inspector.text.buffer import check_size

if TYPE_CHECKING:
    from inspector.ui.session import Session


@click.command("app", cls=options.StrictCommand)
@options.text
@options.families
@options.modes
def command(
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
) -> int:
    """Open the app; this is what tokview does with no command.

    \b
    Examples:
      tokview -m gpt2 -m t5 -m bert
      tokview -f prompt.txt
      git log -1 | tokview
    """
    chunks, parts, size = given.chunks(), [], 0
    for chunk in chunks or ():
        check_size(size := size + len(chunk.encode()))
        parts.append(chunk)
    session = new_session(None if chunks is None else "".join(parts), named)
    session.specials, session.add_special = specials, add_special
    session.notices += filter(None, [given.file_hint])
    del parts
    return launch(session)


def new_session(text: str | None, named: Named) -> Session:
    """What is named and here is opened now, so that a mistake is an error in the shell; the app downloads the rest."""
    from inspector.catalog.loader import needs_download
    from inspector.ui.session import MAX_FAMILIES, Session

    if len(named.names) > MAX_FAMILIES:
        raise TokviewError(f"the app shows up to {MAX_FAMILIES} families")
    session = Session(text, named.rules, named.split)
    # Whether --like and --pattern apply to anything is known only once all is open.
    if named.rules == NO_RULES:
        session.wanted = [name for name in named.names if needs_download(name)]
    here = [name for name in named.names if name not in session.wanted]
    for name, tokenizer in zip(here, named._replace(names=here, split=None).load_quietly()):
        session.add(name, tokenizer)
    if not named.names:
        session.open_remembered()
    return session


def launch(session: Session, screen: str = "compare") -> int:
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        raise TokviewError("the app needs a terminal; in a script or a pipe, use `tokview encode`")
    if has_piped_input() or sys.stdin is None:
        _read_keys_from_terminal()
    # The library's warnings would be written over the screen.
    os.environ["HF_HUB_VERBOSITY"] = "error"
    from inspector.ui.app import run_app

    return run_app(session, screen)


def _read_keys_from_terminal() -> None:
    """The text came through stdin, so the terminal has to be put back there."""
    try:
        terminal = os.open("CONIN$" if sys.platform == "win32" else os.ttyname(sys.stdout.fileno()), os.O_RDWR)
    except OSError as error:
        raise TokviewError(f"cannot read keys from the terminal ({error.strerror}); use -f FILE") from None
    os.dup2(terminal, 0)
