"""The user's bytes as text: UTF-8 or what a byte-order mark says, with every character kept."""

import codecs
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

import webencodings

from inspector.errors import TokviewError

_CHUNK_BYTES = 1 << 20


def check_encoding(name: str) -> None:
    try:
        "".encode(name)
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise TokviewError(f"{name[:40]!r} is not the name of a text encoding; try utf-16, cp1252 or latin-1") from None


def decoded(chunks: Iterable[bytes], subject: object, encoding: str | None = None) -> Iterator[str]:
    read = 0

    def counted() -> Iterator[bytes]:
        nonlocal read
        for chunk in chunks:
            read += len(chunk)
            yield chunk

    try:
        yield from (
            codecs.iterdecode(counted(), encoding)
            if encoding
            else webencodings.iter_decode(counted(), "utf-8", "strict")[0]
        )
    except UnicodeDecodeError as error:
        offset = read - len(error.object) + error.start
        problem = f"{encoding or error.encoding.upper()}: byte 0x{error.object[error.start]:02X} at offset {offset}"
        advice = "Name its encoding with --encoding, such as --encoding cp1252."
        raise TokviewError(f"{subject} is not valid {problem}. {advice}") from None
    except UnicodeError as error:
        raise TokviewError(f"{subject} is not valid {encoding}: {error}") from None


def text_chunks(file: BinaryIO, subject: object, encoding: str | None = None) -> Iterator[str]:
    return decoded(iter(partial(file.read, _CHUNK_BYTES), b""), subject, encoding)
