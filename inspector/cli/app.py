from __future__ import annotations

import io
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.catalog.names import existing_path
from inspector.catalog.rules import NO_RULES
from inspector.cli import options
from inspector.cli.inputs import Given, Named, has_piped_input, refuse_unused
from inspector.cli.output import FAILED
from inspector.engine.spec import Specials
from inspector.errors import TokviewError
from inspector.text.buffer import MAX_BYTES, check_size
from inspector.text.files import STDIN
from inspector.text.text_file import open_text_file
from inspector.ui.navigation import SCREENS, ScreenName

if TYPE_CHECKING:
    from inspector.ui.session import Session

_NEEDS_A_TERMINAL = "the app needs a terminal; in a script or a pipe, use `tokview encode`"
_DATA_SUFFIXES = {"jsonl", "ndjson", "json", "csv", "tsv", "parquet"}
_PACKED_SUFFIXES = {".parquet", ".gz", ".zst"}
_LIKE_A_FILE_NAME = re.compile(r"\S+\.(?:txt|md|jsonl?|csv|py)")


@click.command("app", cls=options.StrictCommand)
@options.text
@options.families
@options.modes
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Mark where each family passes N tokens.")
def command(
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
    limit: int | None,
) -> int:
    """Open the app; this is what tokview does with no command.

    An argument that names a file opens that file, and one that names a folder counts it. Into a pipe, a file or piped
    text is printed as by encode.

    \b
    Examples:
      tokview -m gpt2 -m t5 -m bert
      tokview prompt.txt
      tokview src/
      git log -1 | tokview
    """
    if data_path := _path_for_data_screen(given):
        refuse_unused("on the Data screen; `tokview count` and `tokview data` take it", {"--encoding": given.encoding})
        session = new_session(None, named)
        session.data_path = data_path
        _set_modes(session, specials, limit, add_special=add_special)
        return launch(session, ScreenName.DATA)
    if given.file_named_by_text and not given.file:
        given = Given(file=given.file_named_by_text, encoding=given.encoding)
    is_read = given.text is None and (given.file or has_piped_input())
    if is_read and not sys.stdout.isatty():
        refuse_unused("in a pipe; `tokview count` takes it", {"--limit": limit})
        _print_as_encode(given, named, specials, add_special=add_special)
        return 0
    session = _session_of(given, named)
    _set_modes(session, specials, limit, add_special=add_special)
    if given.text and _LIKE_A_FILE_NAME.fullmatch(given.text):
        session.notices.append(f"No file is called {given.text}, so it is shown as text.")
    if _has_one_conversation(session):
        session.tips.append(f"This file holds messages. {SCREENS[ScreenName.CHAT].key_name} shows it as a chat.")
    elif session.document.file and _is_named_like_data(session.document.file.path):
        session.data_path = session.document.file.path
        session.tips.append(f"{SCREENS[ScreenName.DATA].key_name} shows this file as a data set, row by row.")
    return launch(session)


def _set_modes(session: Session, specials: Specials, limit: int | None, *, add_special: bool) -> None:
    session.specials = specials
    session.add_special = add_special
    session.limit = limit


def _is_named_like_data(path: Path) -> bool:
    return bool(_DATA_SUFFIXES.intersection(path.name.lower().split(".")[1:]))


def _path_for_data_screen(given: Given) -> Path | None:
    """A folder, or a data set that the editor cannot take."""
    if given.text and given.file:
        return None
    path = existing_path(given.text) if given.text else given.file
    if not path or not path.exists():
        return None
    if path.is_dir():
        return path
    is_editable = path.suffix.lower() not in _PACKED_SUFFIXES and path.stat().st_size <= MAX_BYTES
    if _is_named_like_data(path) and not is_editable:
        return path
    return None


def _has_one_conversation(session: Session) -> bool:
    file = session.document.file
    if not file or file.path.suffix.lower() not in (".json", ".jsonl"):
        return False
    from inspector.analysis.chat.conversation import MAX_EDITED_BYTES, choose_row

    if len(session.buffer) > MAX_EDITED_BYTES:
        return False
    try:
        return choose_row(session.buffer.text()).row_count == 1
    except TokviewError:
        return False


def _print_as_encode(given: Given, named: Named, specials: Specials, *, add_special: bool) -> None:
    from inspector.cli.compare import encode

    if not given.file and _is_stdin_empty():
        raise TokviewError(_NEEDS_A_TERMINAL)
    values = given._asdict() | named._asdict()
    click.get_current_context().invoke(encode.command, **values, specials=specials, add_special=add_special)


def _is_stdin_empty() -> bool:
    stream = sys.stdin.buffer
    return isinstance(stream, io.BufferedReader) and not stream.peek(1)


def _session_of(given: Given, named: Named) -> Session:
    # A pipe or a device can be read, but not saved to.
    if given.text is not None or not given.file or given.file == STDIN or not given.file.is_file():
        return new_session(_text_of(given), named)
    opened = open_text_file(given.file, given.encoding)
    session = new_session("", named)
    session.document.open(opened)
    session.opened_data = session.document.saved_data
    return session


def _text_of(given: Given) -> str | None:
    """Too large a text is refused before it is all read."""
    chunks = given.chunks()
    if chunks is None:
        return None
    parts = []
    size = 0
    for chunk in chunks:
        size += len(chunk.encode())
        check_size(size)
        parts.append(chunk)
    return "".join(parts)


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
    # The session applies --split itself, also to what is opened later.
    tokenizers = named._replace(names=here, split=None).load_quietly()
    for name, tokenizer in zip(here, tokenizers):
        session.add(name, tokenizer)
    if not named.names:
        session.open_remembered()
    return session


def launch(session: Session, screen: ScreenName = ScreenName.COMPARE) -> int:
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        raise TokviewError(_NEEDS_A_TERMINAL)
    if has_piped_input() or sys.stdin is None:
        _read_keys_from_terminal()
    # The library's warnings would be written over the screen.
    os.environ["HF_HUB_VERBOSITY"] = "error"
    from inspector.ui.app import Tokview

    app = Tokview(session, screen)
    app.run()
    while app.has_failed:
        from inspector.cli.recovery import wants_to_go_back

        if not wants_to_go_back(session.texts):
            return FAILED
        session.texts.forget_screens()
        # On Compare, since the screen that failed may well fail again.
        app = Tokview(session)
        app.run()
    return 0


def _read_keys_from_terminal() -> None:
    """The text came through stdin, so the terminal has to be put back there."""
    try:
        path = "CONIN$" if sys.platform == "win32" else os.ttyname(sys.stdout.fileno())
        terminal = os.open(path, os.O_RDWR)
    except OSError as error:
        raise TokviewError(f"cannot read keys from the terminal ({error.strerror}); use -f FILE") from None
    os.dup2(terminal, 0)
