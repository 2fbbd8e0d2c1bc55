"""From options to the text and the tokenizers that they name."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from inspector.catalog.families import DEFAULT_FAMILIES
from inspector.catalog.loader import existing_path, load_tokenizer
from inspector.cli.output import hint, progress_bar
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError

STDIN = Path("-")


def has_piped_input() -> bool:
    return sys.stdin is not None and not sys.stdin.isatty()


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    if path != STDIN:
        with path.open("rb") as file:
            yield file
    elif sys.stdin is None:
        raise TokviewError("stdin is closed")
    else:
        yield sys.stdin.buffer


def file_chunks(path: Path, encoding: str | None) -> Iterator[str]:
    from inspector.analysis.reading import text_chunks

    with opened(path) as file:
        yield from text_chunks(file, "stdin" if path == STDIN else path, encoding)


def read_file(path: Path, encoding: str | None = None) -> str:
    return "".join(file_chunks(path, encoding))


def given_chunks(text: str | None, file: Path | None, encoding: str | None) -> Iterator[str] | None:
    """The text from the argument, the file or the pipe; None if there is none."""
    if text is not None and file:
        raise TokviewError("give the text as an argument or with -f, not both")
    if text is None:
        return file_chunks(file or STDIN, encoding) if file or has_piped_input() else None
    if (path := existing_path(text)) and path.is_file():
        hint(f"{text} is read as text; to read the file of that name, use -f {text}")
    if text.isprintable() or not any("\ud800" <= char <= "\udfff" for char in text):
        return iter([text])
    from inspector.analysis.reading import decoded

    return decoded([os.fsencode(text)], "the argument", encoding or "UTF-8")


def read_text(text: str | None, file: Path | None, encoding: str | None, what: str = "text") -> str:
    if (chunks := given_chunks(text, file, encoding)) is None:
        raise TokviewError(f"no {what} given: pass it as an argument, with -f FILE, or through a pipe")
    return "".join(chunks)


def load_families(
    names: Sequence[str], like: str | None, pattern: str | None, default: Sequence[str] = DEFAULT_FAMILIES
) -> list[Tokenizer]:
    with progress_bar() as progress:
        tokenizers = [load_tokenizer(name, like=like, pattern=pattern, progress=progress) for name in names or default]
    labels = Counter(tokenizer.name for tokenizer in tokenizers)
    for name, tokenizer in zip(names, tokenizers):
        if labels[tokenizer.name] > 1 and existing_path(name):
            tokenizer.name = name
        if tokenizer.spec.source.note:
            hint(f"{tokenizer.name}: {tokenizer.spec.source.note}")
    return tokenizers


def load_one(names: Sequence[str], like: str | None, pattern: str | None) -> Tokenizer:
    if len(names) != 1:
        raise TokviewError("name one tokenizer with -m, such as -m gpt2")
    return load_families(names, like, pattern)[0]
