"""Runs a pattern with the Unicode version of the library that it was written for."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any, Literal

import regex

from inspector.engine.patterns.known import KNOWN_SOURCES
from inspector.engine.patterns.parser import parse
from inspector.engine.patterns.tree import Atom, Group, Node, can_be_empty, is_one_class, render, walk
from inspector.engine.spec import Dialect, Pattern
from inspector.engine.tables import class_body, tables
from inspector.errors import TokviewError

_UNICODE_CLASS = re.compile(r"\\[pP](?:\{[^}]*\}|[A-Z])|\\[dDwW]")
_UNICODE_VERSION = {"oniguruma": "16", "tiktoken": "16", "llama.cpp": "15.1"}
_PATIENCE_SECONDS = 1.0
_PATIENCE_PER_CHARACTER = 5e-6
# Compiling the ASCII twin takes a few milliseconds, which only this much text pays back.
_TWIN_FROM_LENGTH = 16_000
_ASCII = "".join(map(chr, range(128)))


@lru_cache(maxsize=4096)
def _compile(source: str) -> "regex.Pattern[str]":
    # Version 1 has set operations, and also full case folding, which the references do not.
    return regex.compile(f"(?V1)((?-f:{source}))")


@cache
def _finder_of_reclassed(dialect: Dialect) -> Callable[[str], bool]:
    """Tells whether a text has a character that `regex` classes otherwise than the dialect's own library."""
    ranges = [span for spans in tables().stand_ins[_UNICODE_VERSION[dialect]].values() for span in spans]
    # `re` looks the first plane up in a bitmap but scans other ranges one by one, so those are tried second.
    plane_0 = class_body((first, min(last, 0xFFFF)) for first, last in ranges if first <= 0xFFFF)
    suspects = re.compile(f"[{plane_0}\U00010000-\U0010ffff]")
    edges = sorted(chr(edge) for first, last in ranges for edge in (first, last + 1) if edge <= 0x10FFFF)
    return lambda text: any(bisect_right(edges, char) % 2 for char in set(suspects.findall(text)))


@cache
def _older_class(source: str, dialect: Dialect) -> str:
    """A class such as `\\p{L}`, less the characters that the dialect's library does not count in it."""
    current = _compile(source)
    gained: list[tuple[int, int]] = []
    lost: list[tuple[int, int]] = []
    for stand_in, ranges in tables().stand_ins[_UNICODE_VERSION[dialect]].items():
        (gained if current.match(stand_in) else lost).extend(ranges)
    kept = f"[{source}--[{class_body(lost)}]]" if lost else source
    return f"[{kept}{class_body(gained)}]"


class Matcher:
    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern
        self.tree = parse(pattern)
        self.can_be_empty = can_be_empty(self.tree)
        self._is_linear = pattern.source in KNOWN_SOURCES or is_one_class(self.tree)
        self._length_matched = 0
        self._source = render(self.tree)
        self._depends_on_unicode = bool(_UNICODE_CLASS.search(self._source))
        try:
            self._current = _compile(self._source)
        except (regex.error, OverflowError) as error:
            raise TokviewError(f"the pattern {pattern.source[:80]!r} is not valid: {error}") from None

    def _is_reclassed(self, text: str) -> bool:
        return not text.isascii() and self._depends_on_unicode and _finder_of_reclassed(self.pattern.dialect)(text)

    def _with_older_classes(self, source: str) -> str:
        return _UNICODE_CLASS.sub(lambda found: _older_class(found[0], self.pattern.dialect), source)

    def compiled(self, node: Node, text: str) -> "regex.Pattern[str]":
        """A part of this pattern, fit to be matched against `text`."""
        return _compile(render(node, self._with_older_classes if self._is_reclassed(text) else str))

    @cached_property
    def _older(self) -> "regex.Pattern[str]":
        return _compile(self._with_older_classes(self._source))

    @cached_property
    def _ascii_twin(self) -> re.Pattern[str]:
        """The same pattern for `re`, which is quicker but has no Unicode classes and no timeout."""
        atoms = {node.source for node in walk(self.tree) if isinstance(node, Atom)}
        members = {source: re.escape("".join(_compile(source).findall(_ASCII))) for source in atoms}
        classes = {source: f"[{chars}]" if chars else r"[^\s\S]" for source, chars in members.items()}
        return re.compile(f"({render(self.tree, classes.__getitem__)})")

    def _compiled_for(self, text: str) -> tuple[Any, dict[str, Any]]:
        """The compiled form that is quickest and right for this text, and the options to call it with."""
        self._length_matched += len(text)
        if self._is_linear and self._length_matched >= _TWIN_FROM_LENGTH and text.isascii():
            return self._ascii_twin, {}
        patience = None if self._is_linear else _PATIENCE_SECONDS + len(text) * _PATIENCE_PER_CHARACTER
        return self._older if self._is_reclassed(text) else self._current, {"concurrent": False, "timeout": patience}

    def _too_slow(self) -> TokviewError:
        return TokviewError(f"the pattern {self.pattern.source[:80]!r} backtracks for too long")

    def _call(self, method: Literal["findall", "split"], text: str) -> list[str]:
        compiled, options = self._compiled_for(text)
        try:
            return getattr(compiled, method)(text, **options)  # type: ignore[no-any-return]
        except (TimeoutError, MemoryError):
            raise self._too_slow() from None

    def matches(self, text: str) -> list[str]:
        return self._call("findall", text)

    def parts(self, text: str) -> list[str]:
        """The text between matches at even places, and the matches at odd places."""
        if not self.can_be_empty:
            return self._call("split", text)
        return [text[start:end] for start, end in pairwise([0, *self._edges_with_empty_matches(text), len(text)])]

    def _edges_with_empty_matches(self, text: str) -> Iterator[int]:
        # After an empty match Python tries the same place again; the references move on.
        (compiled, options), at, last_end = self._compiled_for(text), 0, -1
        try:
            while at <= len(text) and (found := compiled.search(text, at, **options)):
                start, end = found.span()
                if end != last_end:
                    yield from (start, end)
                at, last_end = end + (start == end), end
        except (TimeoutError, MemoryError):
            raise self._too_slow() from None

    def branch_at(self, text: str, start: int) -> str | None:
        """The top-level alternative that matches at `start`, as its author wrote it."""
        for branch, written in zip(self.tree.branches, self.tree.written):
            if self.compiled(Group(":", (branch,)), text).match(text, start, timeout=_PATIENCE_SECONDS):
                return written
        return None


@lru_cache(maxsize=256)
def matcher_for(pattern: Pattern) -> Matcher:
    return Matcher(pattern)
