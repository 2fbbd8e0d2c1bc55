"""Which files a list of paths stands for."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from inspector.text.files import STDIN

_VERSION_CONTROL_FOLDERS = {".git", ".hg", ".svn"}


class FoundFile(NamedTuple):
    path: Path
    # A file that was named must be text. One that was only found in a folder is skipped if it is not.
    is_named: bool
    # Zero for a pipe, whose size is not known.
    size: int


@dataclass
class Listing:
    files: list[FoundFile] = field(default_factory=list)
    unreadable_folders: list[OSError] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


def list_files(paths: Iterable[Path]) -> Listing:
    """A path that does not exist is an error now, before anything is counted."""
    listing = Listing()
    for path in paths:
        if path == STDIN:
            listing.files.append(FoundFile(path, is_named=True, size=0))
        elif path.is_dir():
            _add_folder(listing, path)
        else:
            listing.files.append(FoundFile(path, is_named=True, size=path.stat().st_size))
    return listing


def _add_folder(listing: Listing, top: Path) -> None:
    for folder, subfolders, names in os.walk(top, onerror=listing.unreadable_folders.append):
        subfolders[:] = sorted(set(subfolders) - _VERSION_CONTROL_FOLDERS)
        for name in sorted(names):
            path = Path(folder, name)
            if path.is_file():
                listing.files.append(FoundFile(path, is_named=False, size=path.stat().st_size))
