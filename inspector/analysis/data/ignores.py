"""What git ignores, and what `--exclude` leaves out. dulwich reads the patterns, the settings and the index.

Paths here are as git spells them: bytes, with `/` between names, from the top of the repository.
"""

import os
import re
import struct
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from pathlib import Path

from dulwich.ignore import Pattern, default_user_ignore_filter_path, read_ignore_patterns
from dulwich.wildmatch import MalformedPattern, translate

from inspector.errors import TokviewError

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# Only a rule for every name, such as `*`, matches this one.
_ANY_NAME = b"\x01\x02\x03"


class _RuleFile:
    def __init__(self, base: bytes, content: bytes, *, ignores_case: bool) -> None:
        """`base` is the folder that the patterns start from, with a final slash unless it is the top."""
        self._base = base
        # The last line comes first, because it wins.
        self._patterns: list[Pattern] = []
        # Most patterns are about a name alone, and most names match none. One regex rules them all out at once.
        self._path_patterns: list[Pattern] = []
        name_regexes = []
        for line in reversed(list(read_ignore_patterns(BytesIO(content)))):
            # For git, a malformed pattern matches nothing.
            with suppress(MalformedPattern):
                pattern = Pattern(line, ignores_case)
                self._patterns.append(pattern)
                glob = line.removeprefix(b"!").rstrip(b"/")
                if b"/" in glob:
                    self._path_patterns.append(pattern)
                else:
                    name_regexes.append(translate(glob))
        self._any_name = re.compile(b"|".join(name_regexes), re.DOTALL | (re.IGNORECASE if ignores_case else 0))

    def deciding_pattern(self, path: bytes, *, is_folder: bool) -> Pattern | None:
        name = path.rpartition(b"/")[2]
        candidates = self._patterns if self._any_name.fullmatch(name) else self._path_patterns
        relative = path.removeprefix(self._base)
        for pattern in candidates:
            if pattern.matches(relative, is_folder):
                return pattern
        return None


class _Repository:
    """Its settings and tracked files. What cannot be read is said in `notes`, and done without."""

    def __init__(self, top: Path, notes: list[str]) -> None:
        from dulwich.errors import FileFormatException, NotGitRepository
        from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

        self.ignores_case = False
        # The later one wins.
        self.exclude_files: list[Path] = []
        self._top = top
        self._notes = notes
        self._index: Path | None = None
        try:
            with Repo(top) as repo:
                config = repo.get_config_stack()
                self.ignores_case = bool(config.get_boolean(b"core", b"ignorecase", default=False))
                global_excludes = os.path.expanduser(default_user_ignore_filter_path(config))  # noqa: PTH111 - never raises
                self.exclude_files = [top / global_excludes, Path(repo.commondir(), "info", "exclude")]
                self._index = Path(repo.index_path())
                self._object_format = repo.object_format
        except (OSError, ValueError, FileFormatException, NotGitRepository, UnsupportedExtension, UnsupportedVersion):
            notes.append(f"{top}: the repository cannot be read, so only its .gitignore files are followed")

    def tracks(self, path: bytes) -> bool:
        """A folder is tracked if a file in it is."""
        return self._folded(path) in self._tracked

    def _folded(self, path: bytes) -> bytes:
        return path.lower() if self.ignores_case else path

    @cached_property
    def _tracked(self) -> set[bytes]:
        """Read only once a rule has matched something."""
        tracked: set[bytes] = set()
        for name in self._indexed_names():
            path = self._folded(name)
            while path and path not in tracked:
                tracked.add(path)
                path = path.rpartition(b"/")[0]
        return tracked

    def _indexed_names(self) -> list[bytes]:
        from dulwich.index import UnsupportedIndexFormat, read_index

        if self._index is None or not self._index.exists():
            return []
        consequence = "so a tracked file that a rule matches may be skipped as ignored"
        if any(self._index.parent.glob("sharedindex.*")):
            self._notes.append(f"{self._top}: git's index is split, {consequence}")
        try:
            with self._index.open("rb") as file:
                return [entry.name for entry in read_index(file, self._object_format)]
        except (OSError, ValueError, AssertionError, struct.error, UnsupportedIndexFormat):
            self._notes.append(f"{self._top}: git's index cannot be read, {consequence}")
            return []


@dataclass(frozen=True)
class IgnoreRules:
    """The rules that hold in one folder."""

    notes: list[str]
    repository: _Repository | None = None
    # This folder, with a final slash unless it is the top.
    prefix: bytes = b""
    # The nearest comes first, because it wins.
    rule_files: tuple[_RuleFile, ...] = ()
    # No rule brings back what is in an ignored folder. Only its tracked files count.
    is_in_ignored: bool = False

    def ignores(self, name: str, *, is_folder: bool) -> bool:
        path = self.prefix + os.fsencode(name)
        if not self._matches(path, is_folder=is_folder):
            return False
        return not (self.repository and self.repository.tracks(path))

    @property
    def has_rule_for_everything(self) -> bool:
        return self._matches(self.prefix + _ANY_NAME, is_folder=False)

    def inside(self, folder: Path) -> "IgnoreRules":
        """The rules in a subfolder. A repository inside another, such as a submodule, has only its own."""
        if _is_repository(folder):
            return _rules_at_top(folder, self.notes)
        path = self.prefix + os.fsencode(folder.name)
        inner = replace(self, prefix=path + b"/", is_in_ignored=self._matches(path, is_folder=True))
        return inner.with_gitignore_of(folder)

    def emptied(self) -> "IgnoreRules":
        return replace(self, rule_files=(), is_in_ignored=False)

    def with_gitignore_of(self, folder: Path) -> "IgnoreRules":
        path = folder / ".gitignore"
        # git does not follow a link here.
        if os.path.islink(path):  # noqa: PTH114 - never raises
            return self
        return self.with_file(path)

    def with_file(self, path: Path) -> "IgnoreRules":
        if not os.path.isfile(path):  # noqa: PTH113 - never raises
            return self
        try:
            content = path.read_bytes().removeprefix(_BYTE_ORDER_MARK)
        except OSError as error:
            self.notes.append(f"{path}: {error.strerror}, so its rules are not followed")
            return self
        ignores_case = bool(self.repository and self.repository.ignores_case)
        rule_file = _RuleFile(self.prefix, content, ignores_case=ignores_case)
        return replace(self, rule_files=(rule_file, *self.rule_files))

    def _matches(self, path: bytes, *, is_folder: bool) -> bool:
        if self.is_in_ignored:
            return True
        for rule_file in self.rule_files:
            if pattern := rule_file.deciding_pattern(path, is_folder=is_folder):
                return pattern.is_exclude
        return False


def rules_for(named_folder: Path, notes: list[str]) -> IgnoreRules:
    """With those of the folders above it, unless they ignore this very folder: the user did ask for it."""
    folder = named_folder.resolve()
    reached = _top_of(folder)
    rules = _rules_at_top(reached, notes)
    for name in folder.relative_to(reached).parts:
        reached /= name
        rules = rules.inside(reached)
    if rules.is_in_ignored:
        return rules.emptied().with_gitignore_of(folder)
    return rules


def _is_repository(folder: Path) -> bool:
    """In a linked worktree or a submodule, `.git` is a file."""
    return os.path.isfile(folder / ".git" / "HEAD") or os.path.isfile(folder / ".git")  # noqa: PTH113 - never raises


def _top_of(folder: Path) -> Path:
    """Outside a repository nothing marks a project's top, so the current folder stands in for it."""
    for candidate in (folder, *folder.parents):
        if _is_repository(candidate):
            return candidate
    with suppress(OSError):
        current = Path.cwd().resolve()
        if folder.is_relative_to(current):
            return current
    return folder


def _rules_at_top(top: Path, notes: list[str]) -> IgnoreRules:
    if not _is_repository(top):
        return IgnoreRules(notes).with_gitignore_of(top)
    repository = _Repository(top, notes)
    rules = IgnoreRules(notes, repository)
    for path in repository.exclude_files:
        rules = rules.with_file(path)
    return rules.with_gitignore_of(top)


class Excludes:
    """The user's own patterns. As in a .gitignore, the last one that matches decides."""

    def __init__(self, globs: Sequence[str]) -> None:
        self._patterns = [(glob, _pattern_of(glob)) for glob in globs]
        self.unmatched = dict.fromkeys(globs)

    def leave_out(self, spellings: Iterable[Path], *, is_folder: bool) -> bool:
        """A pattern may match any of the spellings of one path."""
        paths = [os.fsencode(path.as_posix()).lstrip(b"/") for path in spellings]
        is_excluded = False
        for glob, pattern in self._patterns:
            if any(pattern.matches(path, is_folder) for path in paths):
                self.unmatched.pop(glob, None)
                is_excluded = pattern.is_exclude
        return is_excluded


def _pattern_of(glob: str) -> Pattern:
    # A shell completes paths with the system's separator, and often with a leading ./
    line = glob.replace(os.sep, "/")
    if line.startswith("./"):
        line = line.removeprefix(".")
    try:
        return Pattern(os.fsencode(line))
    except MalformedPattern:
        raise TokviewError(f"--exclude {glob} is not a pattern that a .gitignore could hold") from None
