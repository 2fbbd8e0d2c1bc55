"""Opens a tokenizer by path. A big file that was opened before comes from a cached pack until it changes."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from inspector import __version__
from inspector.catalog.rules import complete
from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.checks import check_runnable
from inspector.formats.common import MAX_FILE_BYTES
from inspector.formats.detect import read_file
from inspector.formats.model_folder import SIDECAR_FILES, main_file
from inspector.formats.pack import read_pack, serialize, with_head_start
from inspector.storage import user_folder, write_cache

_WORTH_CACHING = 400_000
_CACHED_FILES = 40


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Put the name of the file before the cause of an error."""
    try:
        yield
    except TokviewError as error:
        raise TokviewError(f"{subject}: {error}") from None
    except OSError as error:
        raise TokviewError(f"{subject}: {error.strerror or error}") from None


def read_path(path: Path, like: str | None = None, pattern: str | None = None) -> Spec:
    """The Spec of a file or a model folder. Errors do not name the path."""
    file = main_file(path) if path.is_dir() else path
    if file.exists() and not file.is_file():
        raise TokviewError("it is not a regular file")
    spec = complete(read_file(file, whole_folder=path.is_dir()), like, pattern)
    check_runnable(spec)
    return spec


def with_provenance(spec: Spec, path: Path, origin: str) -> Spec:
    """Record where a pack's vocabulary came from. A model's weights are too big to sum."""
    file = main_file(path) if path.is_dir() else path
    sha256 = hashlib.sha256(file.read_bytes()).hexdigest() if file.stat().st_size <= MAX_FILE_BYTES else ""
    return replace(spec, source=replace(spec.source, origin=origin, sha256=sha256))


def open_path(path: Path, like: str | None = None, pattern: str | None = None) -> Spec:
    with naming(path):
        file = main_file(path) if path.is_dir() else path
        if file.suffix == ".pack" or file.stat().st_size < _WORTH_CACHING:
            return read_path(path, like, pattern)
        cached = _cache_path(path, file, like, pattern)
        with suppress(OSError, TokviewError):
            return read_pack(cached.read_bytes()).spec
        spec = with_head_start(read_path(path, like, pattern))
    write_cache(cached, serialize(spec, level=1, for_cache=True))
    with suppress(OSError):
        for stale in sorted(cached.parent.glob("*.pack"), key=lambda pack: -pack.stat().st_mtime)[_CACHED_FILES:]:
            stale.unlink()
    return spec


def _cache_path(path: Path, file: Path, like: str | None, pattern: str | None) -> Path:
    beside = (file.with_name(name) for name in (*SIDECAR_FILES, "merges.txt", "vocab.bpe", "vocab.json"))
    inputs = [file, *beside, *sorted(file.parent.glob("additional_chat_templates/*"))]
    stamps = [(f.name, (s := f.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns) for f in inputs if f.is_file()]
    key = repr((__version__, path.absolute(), stamps, like, pattern))
    return user_folder("cache") / "opened" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.pack"
