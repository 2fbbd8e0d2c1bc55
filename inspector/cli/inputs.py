"""From options to the text and the tokenizers that they name."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from inspector.catalog.families import DEFAULT_FAMILIES
from inspector.catalog.loader import load_tokenizer
from inspector.catalog.names import existing_path
from inspector.catalog.rules import UserRules
from inspector.catalog.splits import split_called, with_split
from inspector.cli.output import hint, progress_bar
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.files import STDIN, file_chunks
from inspector.text.reading import decoded


def has_piped_input() -> bool:
    return sys.stdin is not None and not sys.stdin.isatty()


class Given(NamedTuple):
    """The text as the options give it: an argument, a file or a pipe."""

    text: str | None = None
    file: Path | None = None
    encoding: str | None = None

    @property
    def file_named_by_text(self) -> Path | None:
        path = existing_path(self.text) if self.text else None
        return path if path and path.is_file() else None

    @property
    def file_hint(self) -> str:
        if self.file_named_by_text:
            return f"{self.text} is read as text; to read the file of that name, use -f {self.text}"
        return ""

    def chunks(self) -> Iterator[str] | None:
        """None if no text was given."""
        text, file, encoding = self
        if text is not None and file:
            raise TokviewError("give the text as an argument or with -f, not both")
        if text is None and (file or has_piped_input()):
            return file_chunks(file or STDIN, encoding)
        if text is None or not _has_undecoded_bytes(text):
            refuse_unused("here: it is for a file or a pipe", {"--encoding": encoding})
        if text is None:
            return None
        if self.file_hint:
            hint(self.file_hint)
        return iter([argument_text(text, encoding)])

    def required_chunks(self, what: str = "text") -> Iterator[str]:
        chunks = self.chunks()
        if chunks is None:
            raise TokviewError(f"no {what} given: pass it as an argument, with -f FILE, or through a pipe")
        return chunks

    def read(self, what: str = "text") -> str:
        return "".join(self.required_chunks(what))


def _has_undecoded_bytes(argument: str) -> bool:
    """Python hands over bytes that it could not decode as surrogates."""
    return any("\ud800" <= char <= "\udfff" for char in argument)


def argument_text(argument: str, encoding: str | None = None) -> str:
    if not _has_undecoded_bytes(argument):
        return argument
    return "".join(decoded([os.fsencode(argument)], "the argument", encoding or "UTF-8"))


class Named(NamedTuple):
    """The tokenizers as the options name them."""

    names: Sequence[str] = ()
    like: str | None = None
    pattern: str | None = None
    split: str | None = None

    @property
    def rules(self) -> UserRules:
        return UserRules(self.like, self.pattern)

    def load(self, default: Sequence[str] = DEFAULT_FAMILIES) -> list[Tokenizer]:
        tokenizers = self.load_quietly(default)
        for tokenizer in tokenizers:
            for note in tokenizer.notes:
                hint(f"{tokenizer.name}: {note}")
        return tokenizers

    def load_quietly(self, default: Sequence[str] = ()) -> list[Tokenizer]:
        """The caller shows the tokenizers' notes."""
        # A mistake in it is reported before anything is downloaded.
        split_steps = None if self.split is None else split_called(self.split)
        with progress_bar() as progress:
            tokenizers = [load_tokenizer(name, self.rules, progress) for name in self.names or default]
        self.rules.check_taken([tokenizer.spec for tokenizer in tokenizers])
        # Two files with one label go by their paths.
        labels = Counter(tokenizer.name for tokenizer in tokenizers)
        for name, tokenizer in zip(self.names, tokenizers):
            if labels[tokenizer.name] > 1 and existing_path(name):
                tokenizer.name = name
        if split_steps is None:
            return tokenizers
        return [with_split(tokenizer, split_steps) for tokenizer in tokenizers]

    def load_one(self) -> Tokenizer:
        if len(self.names) != 1:
            raise TokviewError("name one tokenizer with -m, such as -m gpt2")
        return self.load()[0]


def refuse_unused(where: str, options: Mapping[str, object]) -> None:
    """An option is honoured or refused. These, by name and value, would do nothing in this use of a command."""
    for option, value in options.items():
        if value:
            raise TokviewError(f"{option} applies to nothing {where}")
