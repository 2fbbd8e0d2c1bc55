"""Opens a tokenizer by path. A big file that was opened before comes from a cached pack until it changes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from inspector import __version__
from inspector.catalog.rules import NO_RULES, UserRules, complete
from inspector.engine.shortcuts import with_columns
from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.common import MAX_FILE_BYTES, noted, with_source
from inspector.formats.folder.layout import choose_file, companions, file_names, nearby_names
from inspector.formats.gguf.programs import Program
from inspector.formats.pack import read_pack, serialize
from inspector.storage import user_folder, write_cache

_BYTES_WORTH_CACHING = 400_000
_CACHED_FILES = 40
_QUICKEST_LEVEL = 1
_KEY_DIGITS = 32
# Raise this when a file would be read otherwise than before, so that no cached pack is used for it.
_READER_VERSION = 5


class TokenizerFile(NamedTuple):
    """The file that holds a tokenizer, and how it is to be read."""

    path: Path
    # Whether the files beside it may change its ids.
    whole_folder: bool = False
    # The program that it was found in, which may run it in a way of its own.
    program: Program | None = None
    # Why this file was taken, where there were others.
    note: str = ""

    def inputs(self) -> list[Path]:
        """The file, and those beside it that are read with it."""
        beside = companions(self.path.name, nearby_names(self.path))
        return [self.path, *(self.path.parent / name for name in beside)]


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Put the name of the file before the cause of an error."""
    try:
        yield
    except TokviewError as error:
        raise TokviewError(f"{subject}: {error}") from None
    except OSError as error:
        raise TokviewError(f"{subject}: {error.strerror or error}") from None


def file_at(path: Path, program: Program | None = None) -> TokenizerFile:
    """A file itself, or the one that a model folder stands for."""
    if path.is_dir():
        choice = choose_file(file_names(path))
        return TokenizerFile(path / choice.file, whole_folder=True, program=program, note=choice.note)
    if path.exists() and not path.is_file():
        raise TokviewError("it is not a regular file")
    return TokenizerFile(path, program=program)


def read_spec(file: TokenizerFile, rules: UserRules = NO_RULES) -> Spec:
    """Errors do not name the path."""
    # The readers of all the formats take a while to import, and a family or a cached file needs none.
    from inspector.formats.detect import read_file

    reading = read_file(file.path, whole_folder=file.whole_folder, program=file.program)
    return noted(complete(reading, rules), file.note)


def with_provenance(spec: Spec, file: TokenizerFile, origin: str) -> Spec:
    """Record where a pack's vocabulary came from. A model's weights are too big to sum."""
    import hashlib

    sha256 = ""
    if file.path.stat().st_size <= MAX_FILE_BYTES:
        sha256 = hashlib.sha256(file.path.read_bytes()).hexdigest()
    return with_source(spec, origin=origin, sha256=sha256)


def open_file(file: TokenizerFile, rules: UserRules = NO_RULES) -> Spec:
    """The same as `read_spec`, from the cache where that is quicker."""
    if file.path.suffix == ".pack" or file.path.stat().st_size < _BYTES_WORTH_CACHING:
        return read_spec(file, rules)
    cached = _cache_path(file, rules)
    with suppress(OSError, TokviewError):
        return read_pack(cached.read_bytes()).spec
    spec = with_columns(read_spec(file, rules))
    write_cache(cached, serialize(spec, level=_QUICKEST_LEVEL, for_cache=True))
    with suppress(OSError):
        _remove_oldest_packs(cached.parent)
    return spec


def _remove_oldest_packs(folder: Path) -> None:
    newest_first = sorted(folder.glob("*.pack"), key=lambda pack: pack.stat().st_mtime, reverse=True)
    for pack in newest_first[_CACHED_FILES:]:
        pack.unlink()


def _cache_path(file: TokenizerFile, rules: UserRules) -> Path:
    import hashlib

    stamps = [_stamp(path) for path in file.inputs()]
    key = repr((__version__, _READER_VERSION, file, stamps, rules))
    digest = hashlib.sha256(key.encode()).hexdigest()
    return user_folder("cache") / "opened" / f"{digest[:_KEY_DIGITS]}.pack"


def _stamp(path: Path) -> object:
    """Changes whenever the file does."""
    status = path.stat()
    return path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns
