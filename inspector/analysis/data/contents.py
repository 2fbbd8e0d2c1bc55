"""A listed file's text, or the reason why it has none."""

import re
from collections.abc import Iterator

from inspector.analysis.data.files import FoundFile
from inspector.analysis.data.tallies import Skipped
from inspector.errors import TokviewError
from inspector.text.files import STDIN, file_chunks
from inspector.text.reading import NotDecodable

# git looks this far for a NUL.
_HEAD_SIZE = 8000
_STRAY_NUL_SHARE = 0.01
# Controls that text does not have. BEL to CR, SUB and ESC are not among them.
_BINARY_BYTE = re.compile(rb"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_ADVICE = "name its encoding with --encoding"


class NoText(Exception):
    def __init__(self, reason: Skipped, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail


def text_of(file: FoundFile, encoding: str | None) -> Iterator[str]:
    """In chunks. `NoText` may come after some of them."""
    try:
        for number, chunk in enumerate(file_chunks(file.path, encoding)):
            if _shows_binary(file, chunk, is_first=number == 0):
                raise NoText(Skipped.BINARY)
            yield chunk
    except NotDecodable as error:
        raise _why_not_decodable(file, error, encoding) from None
    except TokviewError as error:
        raise NoText(Skipped.WRONG_ENCODING if encoding else Skipped.UNREADABLE, str(error)) from None
    except OSError as error:
        raise NoText(Skipped.UNREADABLE, error.strerror or "") from None


def _shows_binary(file: FoundFile, chunk: str, *, is_first: bool) -> bool:
    """A corpus that the user names is not lost to a stray NUL, and a pipe is taken as it comes."""
    if not file.is_named:
        return "\0" in chunk
    is_pipe = file.size == 0
    if is_pipe or not is_first:
        return False
    head = chunk[:_HEAD_SIZE]
    return head.count("\0") > _STRAY_NUL_SHARE * len(head)


def _why_not_decodable(file: FoundFile, error: NotDecodable, encoding: str | None) -> NoText:
    head = _head_of(file)
    is_utf_16 = head.startswith(_UTF_16_MARKS)
    if not is_utf_16 and _BINARY_BYTE.search(head):
        return NoText(Skipped.BINARY)
    reason = Skipped.WRONG_ENCODING if encoding or is_utf_16 else Skipped.NOT_UTF_8
    return NoText(reason, f"not valid {error.problem}; {_ADVICE}")


def _head_of(file: FoundFile) -> bytes:
    """Empty for a pipe, which cannot be read again."""
    if file.path == STDIN or not file.path.is_file():
        return b""
    try:
        with file.path.open("rb") as opened:
            return opened.read(_HEAD_SIZE)
    except OSError:
        return b""
