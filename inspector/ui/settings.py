"""What the app remembers: the families and the theme. Never the text."""

from contextlib import suppress
from pathlib import Path

import msgspec

from inspector.storage import user_folder, write_atomically


class RememberedFamily(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    like: str | None = None
    pattern: str | None = None


class Settings(msgspec.Struct):
    version: int = 1
    families: list[RememberedFamily] = []
    theme: str = "dark"


def _path() -> Path:
    return user_folder("config") / "settings.json"


def read_settings() -> Settings:
    """A missing or damaged file gives the defaults."""
    with suppress(OSError, ValueError, RecursionError):
        return msgspec.json.decode(_path().read_text("utf-8-sig"), type=Settings)
    return Settings()


def remember(**changes: object) -> None:
    """The file is read afresh, so that a change made by another tokview is kept."""
    settings = msgspec.structs.replace(read_settings(), **changes)
    write_atomically(_path(), msgspec.json.format(msgspec.json.encode(settings)))
