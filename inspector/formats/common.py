"""What the readers share: what they return, and how they get at a file's text and JSON."""

import gzip
import io
import re
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import webencodings
from msgspec.structs import replace

from inspector.engine.patterns.known import literal
from inspector.engine.spec import Replace, Spec
from inspector.errors import TokviewError

MAX_FILE_MB = 100
MAX_FILE_BYTES = MAX_FILE_MB * 1_000_000
# The unknown token scores this much below the worst piece. `tokenizers` and llama.cpp do the same.
UNKNOWN_PENALTY = 10.0
SPACE_MARK = "▁"
# Files turn spaces into ▁. The engine keeps the spaces, which are one byte wide like the user's, and turns ▁ into
# spaces instead; the model then spells them back.
UNMARK_SPACES = Replace(literal(SPACE_MARK), " ")

_GZIP_MAGIC = b"\x1f\x8b"


class Reading(NamedTuple):
    """A file's description, and what the file leaves unsaid."""

    spec: Spec
    # Why the file does not give its split.
    lacks: str = ""
    # Whose rules stand in for now, and why, if any do.
    assumed: str = ""
    # What the config beside a file without rules says: the class that runs it, and whether its added tokens are listed.
    tokenizer_class: str = ""
    lists_added_tokens: bool = False


class Frame(NamedTuple):
    """The ids that `add_special` puts around a text."""

    prefix_ids: tuple[int, ...] = ()
    suffix_ids: tuple[int, ...] = ()


def framed(spec: Spec, frame: Frame) -> Spec:
    return replace(spec, prefix_ids=frame.prefix_ids, suffix_ids=frame.suffix_ids)


def with_source(spec: Spec, **changes: str | None) -> Spec:
    return replace(spec, source=replace(spec.source, **changes))


def noted(spec: Spec, note: str) -> Spec:
    """With one more thing to tell the user on opening."""
    notes = filter(None, (spec.source.note, note))
    return with_source(spec, note="; ".join(notes))


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TokviewError(f"it is over {MAX_FILE_MB} MB, too big for a tokenizer")


def read_limited(path: Path) -> bytes:
    """A file's content, out of its gzip if it is in one."""
    check_file_size(path.stat().st_size)
    data = path.read_bytes()
    if not data.startswith(_GZIP_MAGIC):
        return data
    try:
        with gzip.open(io.BytesIO(data)) as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TokviewError(f"its gzip data is corrupt or cut short ({error})") from None
    check_file_size(len(data))
    return data


def decode_text(data: bytes) -> str:
    """UTF-8, or what a byte-order mark says."""
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        raise TokviewError(f"it is not valid {error.encoding.upper()} at byte {error.start}") from None
    return text


def refuse_lfs_pointer(text: str) -> None:
    if text.startswith("version https://git-lfs"):
        raise TokviewError("it is a Git LFS pointer, not the file itself; run `git lfs pull`")


def parse_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        raise TokviewError(f"its JSON is broken or cut short ({error})") from None
    except RecursionError:
        raise TokviewError("its JSON is nested too deeply") from None


def lines_of(text: str) -> list[str]:
    """`str.splitlines` would also break at characters that entries hold, such as U+2028.

    A file that was converted for Windows twice has two CRs before each LF.
    """
    return re.split("\r{0,2}\n|\r", text)
