"""Which files a list of paths stands for, and what is left out of them."""

import os
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector.analysis.data.tallies import Skipped
from inspector.errors import TokviewError
from inspector.text.files import STDIN, name_of

if TYPE_CHECKING:
    from inspector.analysis.data.ignores import Excludes, IgnoreRules

_VERSION_CONTROL_NAMES = {".git", ".hg", ".svn"}

# The same for every spelling of one path.
_Identity = tuple[int, int] | str


class FoundFile(NamedTuple):
    path: Path
    # Zero for a pipe, whose size is not known.
    size: int
    # The named folder that it was found in. None for a file that was named itself.
    top: Path | None = None

    @property
    def is_named(self) -> bool:
        return self.top is None


class LeftOut(NamedTuple):
    """A file that is not opened, or a folder that is not walked."""

    path: Path
    reason: Skipped
    detail: str = ""
    is_folder: bool = False


@dataclass
class Listing:
    files: list[FoundFile] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    # What the user should be told, such as a pattern that matched nothing.
    notes: list[str] = field(default_factory=list)
    # Its place in `files`.
    baseline: int | None = None

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


def list_files(
    paths: Iterable[Path], *, excludes: Sequence[str] = (), use_ignores: bool = True, baseline: Path | None = None
) -> Listing:
    """A path that does not exist is an error now, before anything is counted."""
    lister = _Lister(excludes, use_ignores=use_ignores)
    for path in paths:
        lister.add_named(path)
    lister.add_links()
    if baseline is not None:
        lister.add_baseline(baseline)
    return lister.finished()


class _Visit(NamedTuple):
    """A folder that is to be walked."""

    folder: Path
    top: Path
    rules: "IgnoreRules | None"


class _Lister:
    def __init__(self, excludes: Sequence[str], *, use_ignores: bool) -> None:
        self._listing = Listing()
        self._use_ignores = use_ignores
        self._excludes: Excludes | None = None
        if excludes:
            from inspector.analysis.data import ignores

            self._excludes = ignores.Excludes(excludes)
        # The path by which each file and folder was first taken.
        self._taken: dict[_Identity, Path] = {}
        self._links: list[FoundFile] = []

    def add_named(self, path: Path) -> None:
        if path == STDIN:
            self._add_file(FoundFile(path, 0), name_of(path))
            return
        try:
            status = path.stat()
        except PermissionError as error:
            self._leave_out(path, Skipped.UNREADABLE, error.strerror or "")
            return
        except OSError:
            if not path.is_symlink():
                raise
            self._leave_out(path, Skipped.BROKEN_LINK)
            return
        is_folder = stat.S_ISDIR(status.st_mode)
        if self._is_excluded_by_name(path, is_folder=is_folder):
            self._leave_out(path, Skipped.EXCLUDED, is_folder=is_folder)
        elif is_folder:
            self._walk(path)
        elif stat.S_ISSOCK(status.st_mode):
            self._leave_out(path, Skipped.SOCKET)
        else:
            # A pipe that is named is read, as in `count <(git diff)`.
            self._add_file(FoundFile(path, status.st_size), _identity(path, status))

    def add_links(self) -> None:
        """After all else, so that a file is counted under its own name if it can be."""
        for link in self._links:
            self._add_file(link, _identity(link.path, link.path.stat()), if_taken=Skipped.LINK)

    def add_baseline(self, path: Path) -> None:
        if path == STDIN:
            identity: _Identity = name_of(path)
            size = 0
        else:
            path = self._meant_by(path)
            if path.is_dir():
                raise TokviewError(f"--baseline takes a file, and {path} is a folder")
            status = path.stat()
            identity = _identity(path, status)
            size = status.st_size
        if identity not in self._taken:
            self._add_file(FoundFile(path, size), identity)
        paths = [file.path for file in self._listing.files]
        self._listing.baseline = paths.index(self._taken[identity])

    def finished(self) -> Listing:
        listing = self._listing
        listing.left_out = [entry for entry in listing.left_out if not self._is_counted_after_all(entry)]
        if self._excludes:
            listing.notes += [f"--exclude {glob} matches nothing" for glob in self._excludes.unmatched]
        listing.notes = list(dict.fromkeys(listing.notes))
        return listing

    def _meant_by(self, baseline: Path) -> Path:
        """A bare name that is not in the current folder means the one listed file of that name."""
        if baseline.exists() or str(baseline) != baseline.name:
            return baseline
        namesakes = [file.path for file in self._listing.files if file.path.name == baseline.name]
        if not namesakes:
            raise TokviewError(f"--baseline {baseline} is neither in this folder nor among the files to count")
        if len(namesakes) > 1:
            raise TokviewError(f"--baseline {baseline} could be {namesakes[0]} or {namesakes[1]}: give its path")
        return namesakes[0]

    def _is_counted_after_all(self, entry: LeftOut) -> bool:
        """As `build` is in `count . build`."""
        if entry.reason not in (Skipped.IGNORED, Skipped.EXCLUDED, Skipped.VERSION_CONTROL):
            return False
        try:
            return _identity(entry.path, entry.path.lstat()) in self._taken
        except OSError:
            return False

    def _walk(self, top: Path) -> None:
        """A folder's files by name, and then its subfolders. A stack, because folders nest deeper than calls may."""
        rules = None
        if self._use_ignores:
            from inspector.analysis.data.ignores import rules_for

            rules = rules_for(top, self._listing.notes)
        waiting = [_Visit(top, top, rules)]
        while waiting:
            waiting += reversed(self._visit(waiting.pop()))

    def _visit(self, visit: _Visit) -> list[_Visit]:
        """Takes a folder's files, and gives its subfolders."""
        folder, top, rules = visit
        try:
            identity = _identity(folder, folder.stat())
            with os.scandir(folder) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError as error:
            self._leave_out(folder, Skipped.UNREADABLE, error.strerror or "", is_folder=True)
            return []
        if identity in self._taken:
            self._leave_out(folder, Skipped.NAMED_TWICE, f"counted as {self._taken[identity]}", is_folder=True)
            return []
        if rules and _ignores_all(rules, entries):
            if folder != top:
                self._leave_out(folder, Skipped.IGNORED, is_folder=True)
                return []
            rules = rules.emptied()
        self._taken[identity] = folder

        subfolders = []
        for entry in entries:
            path = folder / entry.name
            is_folder = entry.is_dir(follow_symlinks=False)
            if reason := self._ruled_out(path, top, rules, is_folder=is_folder):
                self._leave_out(path, reason, is_folder=is_folder)
            elif is_folder:
                subfolders.append(_Visit(path, top, rules.inside(path) if rules else None))
            else:
                self._add_found(path, top, is_link=entry.is_symlink())
        return subfolders

    def _ruled_out(self, path: Path, top: Path, rules: "IgnoreRules | None", *, is_folder: bool) -> Skipped | None:
        is_excluded = self._excludes and self._excludes.leave_out([path, path.relative_to(top)], is_folder=is_folder)
        if path.name in _VERSION_CONTROL_NAMES:
            return Skipped.VERSION_CONTROL
        if is_excluded:
            return Skipped.EXCLUDED
        if rules and rules.ignores(path.name, is_folder=is_folder):
            return Skipped.IGNORED
        return None

    def _is_excluded_by_name(self, path: Path, *, is_folder: bool) -> bool:
        """So that `--exclude` also works on what a shell expanded."""
        if not self._excludes:
            return False
        if not path.is_absolute():
            for parent in path.parents:
                if _has_name(parent) and self._excludes.leave_out([parent], is_folder=True):
                    return True
        return _has_name(path) and self._excludes.leave_out([path], is_folder=is_folder)

    def _add_found(self, path: Path, top: Path, *, is_link: bool) -> None:
        try:
            status = path.stat()
        except OSError as error:
            if is_link and not isinstance(error, PermissionError):
                self._leave_out(path, Skipped.BROKEN_LINK)
            else:
                self._leave_out(path, Skipped.UNREADABLE, error.strerror or "")
            return
        file = FoundFile(path, status.st_size, top)
        if stat.S_ISDIR(status.st_mode):
            self._leave_out(path, Skipped.LINK, "to a folder")
        elif not stat.S_ISREG(status.st_mode):
            self._leave_out(path, _special_kind(status))
        elif is_link:
            self._links.append(file)
        else:
            self._add_file(file, _identity(path, status))

    def _add_file(self, file: FoundFile, identity: _Identity, if_taken: Skipped = Skipped.NAMED_TWICE) -> None:
        if identity in self._taken:
            self._leave_out(file.path, if_taken, f"counted as {name_of(self._taken[identity])}")
            return
        self._taken[identity] = file.path
        self._listing.files.append(file)

    def _leave_out(self, path: Path, reason: Skipped, detail: str = "", *, is_folder: bool = False) -> None:
        self._listing.left_out.append(LeftOut(path, reason, detail, is_folder))


def _has_name(path: Path) -> bool:
    return path.name not in ("", "..")


def _ignores_all(rules: "IgnoreRules", entries: Sequence[os.DirEntry[str]]) -> bool:
    """A folder can be ignored from within, as a virtual environment is by its own .gitignore of `*`."""
    if not entries or not rules.has_rule_for_everything:
        return False
    return all(rules.ignores(entry.name, is_folder=entry.is_dir(follow_symlinks=False)) for entry in entries)


def _identity(path: Path, status: os.stat_result) -> _Identity:
    """Hard links share a number, yet are two files to git. Some file systems have no numbers."""
    has_hard_links = stat.S_ISREG(status.st_mode) and status.st_nlink > 1
    if has_hard_links or not status.st_ino:
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


def _special_kind(status: os.stat_result) -> Skipped:
    if stat.S_ISFIFO(status.st_mode):
        return Skipped.PIPE
    if stat.S_ISSOCK(status.st_mode):
        return Skipped.SOCKET
    return Skipped.DEVICE
