"""Where tokview keeps things, and how it writes them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).parent
# A wheel carries `data` inside the package; a checkout has it one level up.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"


def user_folder(kind: Literal["data", "cache", "config"]) -> Path:
    """The user's folder of one kind; `TOKVIEW_HOME` gathers all three in one place."""
    if home := os.environ.get("TOKVIEW_HOME"):
        return Path(home) / kind
    import platformdirs

    folders = platformdirs.PlatformDirs("tokview", appauthor=False)
    return {"data": folders.user_data_path, "cache": folders.user_cache_path, "config": folders.user_config_path}[kind]


def write_in_place(path: Path, content: bytes | Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Readers see the old file or the new one, whatever interrupts or races this write."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.part")
    try:
        write_in_place(draft, content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_cache(path: Path, content: bytes) -> None:
    """A cache only saves time, so a full or read-only disk is no error."""
    with suppress(OSError):
        write_atomically(path, content)
