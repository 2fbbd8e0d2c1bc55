"""The user's bytes as text: UTF-8 or what a byte-order mark says, with every character kept."""

import codecs
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

import webencodings

from inspector.errors import TokviewError

_CHUNK_BYTES = 1 << 20
_CHARACTERS_QUOTED = 40


class NotDecodable(TokviewError):
    def __init__(self, subject: object, problem: str) -> None:
        super().__init__(str(subject), problem)
        self.subject = subject
        self.problem = problem

    def __str__(self) -> str:
        advice = "Name its encoding with --encoding, such as --encoding cp1252."
        return f"{self.subject} is not valid {self.problem}. {advice}"


def check_encoding(name: str) -> None:
    """Python also has codecs, such as base64, that are not for text. Trying both ways rules them out."""
    try:
        "".encode(name)
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        quoted = repr(name[:_CHARACTERS_QUOTED])
        raise TokviewError(f"{quoted} is not the name of a text encoding; try utf-16, cp1252 or latin-1") from None


def _without_surrogates(text: str) -> str:
    """A few codecs, such as UTF-7, can give a lone surrogate. It has no UTF-8, and this raises an error for it."""
    text.encode()
    return text


def decoded(
    chunks: Iterable[bytes], subject: object, encoding: str | None = None, *, errors: str = "strict"
) -> Iterator[str]:
    """`subject` names the input in an error, and `errors` is as in `bytes.decode`."""
    bytes_read = 0

    def counted() -> Iterator[bytes]:
        nonlocal bytes_read
        for chunk in chunks:
            bytes_read += len(chunk)
            yield chunk

    try:
        texts: Iterable[str]
        if encoding:
            texts = codecs.iterdecode(counted(), encoding, errors)
        else:
            texts, _ = webencodings.iter_decode(counted(), "utf-8", errors)
        if encoding and errors == "strict":
            texts = map(_without_surrogates, texts)
        yield from texts
    except UnicodeDecodeError as error:
        # The error holds only the last bytes that were read, and counts from the start of those.
        offset = bytes_read - len(error.object) + error.start
        byte = error.object[error.start]
        name = encoding or error.encoding.upper()
        raise NotDecodable(subject, f"{name}: byte 0x{byte:02X} at offset {offset}") from None
    except UnicodeError as error:
        raise TokviewError(f"{subject} is not valid {encoding}: {error}") from None


def pasted_text(sent: str) -> str:
    """A terminal sends each line end of a paste as CR. Where there is an LF, the paste came through untouched."""
    return sent if "\n" in sent else sent.replace("\r", "\n")


def as_utf8(chunks: Iterable[str]) -> bytes:
    """The compact way to hold a text: one emoji in a `str` makes every character take four bytes."""
    return b"".join(map(str.encode, chunks))


def byte_chunks(data: bytes) -> Iterator[bytes]:
    return (data[start : start + _CHUNK_BYTES] for start in range(0, len(data), _CHUNK_BYTES))


def utf8_chunks(data: bytes) -> Iterator[str]:
    return codecs.iterdecode(byte_chunks(data), "utf-8")


def text_chunks(
    file: BinaryIO, subject: object, encoding: str | None = None, *, errors: str = "strict"
) -> Iterator[str]:
    read_chunk = partial(file.read, _CHUNK_BYTES)
    return decoded(iter(read_chunk, b""), subject, encoding, errors=errors)
