"""Runs a pattern as the library that it was written for would, in the quickest form that is right for the text."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import regex

from inspector.engine.patterns.dialects import SYNTAX_OF
from inspector.engine.patterns.known import KNOWN_SOURCES
from inspector.engine.patterns.older_unicode import depends_on_unicode, holds_reclassed, with_older_classes
from inspector.engine.patterns.parser import parse
from inspector.engine.patterns.scanner import pattern_error
from inspector.engine.patterns.tree import Alternatives, Atom, Node, can_be_empty, is_one_class, render
from inspector.engine.spec import Pattern
from inspector.errors import TokviewError

# How long a pattern that may backtrack is given.
_PATIENCE_SECONDS = 1.0
_PATIENCE_PER_CHARACTER = 5e-6
# Compiling the ASCII twin takes a few milliseconds, which only this much text pays back.
_TWIN_FROM_LENGTH = 16_000
_ASCII = "".join(map(chr, range(128)))
_MATCHES_AT_ONCE = 200_000
_NO_CHARACTER = r"[^\s\S]"


@lru_cache(maxsize=4096)
def _compile(source: str) -> "regex.Pattern[str]":
    # Version 1 has set operations, and also full case folding, which the references do not.
    # The outer parentheses make `split` return the matches too.
    return regex.compile(f"(?V1)((?-f:{source}))")


@lru_cache(maxsize=4096)
def _ascii_class(source: str) -> str:
    """The ASCII characters that an atom matches, spelled out."""
    members = "".join(_compile(source).findall(_ASCII))
    if not members:
        return _NO_CHARACTER
    return f"[{re.escape(members)}]"


def _lengths_in_portions(pattern: re.Pattern[str], text: str) -> Iterator[Iterator[int]]:
    """Millions of parts at once would fill the memory. The pattern must not look behind."""
    while True:
        parts = pattern.split(text, _MATCHES_AT_ONCE)
        if len(parts) <= 2 * _MATCHES_AT_ONCE:
            yield map(len, parts)
            return
        text = parts.pop()
        yield map(len, parts)


class Matcher:
    """`concurrent=False` stops `regex` from letting go of the interpreter's lock at each match, which is slow."""

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern
        self.tree = parse(pattern)
        self.can_be_empty = can_be_empty(self.tree)
        self._is_linear = pattern.source in KNOWN_SOURCES or is_one_class(self.tree)
        self._length_matched = 0
        self._source = render(self.tree)
        self._depends_on_unicode = depends_on_unicode(self._source)
        self._unicode_version = SYNTAX_OF[pattern.dialect].unicode_version
        try:
            self._current = _compile(self._source)
        except (regex.error, OverflowError) as error:
            raise pattern_error(pattern, f"is not valid: {error}") from None

    def matches(self, text: str) -> list[str]:
        try:
            if self._suits_ascii_twin(text):
                return self._ascii_twin.findall(text)
            return self._whole(text).findall(text, concurrent=False, timeout=self._patience(text))
        except (TimeoutError, MemoryError):
            raise self._too_slow() from None

    def parts(self, text: str) -> list[str]:
        """The text between matches at even places, and the matches at odd places.

        >>> Matcher(Pattern("[0-9]")).parts("a12")
        ['a', '1', '', '2', '']
        """
        try:
            if self.can_be_empty:
                edges = [0, *self._edges_with_empty_matches(text), len(text)]
                return [text[start:end] for start, end in pairwise(edges)]
            if self._suits_ascii_twin(text):
                return self._ascii_twin.split(text)
            return self._whole(text).split(text, concurrent=False, timeout=self._patience(text))
        except (TimeoutError, MemoryError):
            raise self._too_slow() from None

    def lengths_by_twin(self, source: str, text: str) -> Iterator[int]:
        """The lengths of `parts`, for this pattern with other classes in the place of its atoms."""
        if self._is_linear:
            return chain.from_iterable(_lengths_in_portions(re.compile(f"({source})"), text))
        try:
            return map(len, _compile(source).split(text, concurrent=False, timeout=self._patience(text)))
        except (TimeoutError, MemoryError):
            raise self._too_slow() from None

    def branch_at(self, text: str, start: int) -> str | None:
        """The top-level alternative that matches at `start`, as its author wrote it."""
        for branch, written in zip(self.tree.branches, self.tree.written):
            alone = self.compiled(Alternatives((branch,)), text)
            if alone.match(text, start, timeout=_PATIENCE_SECONDS):
                return written
        return None

    def compiled(self, node: Node, text: str) -> "regex.Pattern[str]":
        """A part of this pattern, fit to be matched against `text`."""
        if self._needs_older_classes(text):
            return _compile(render(node, self._with_older_classes))
        return _compile(render(node))

    def atoms_matching(self, atoms: set[Atom], char: str) -> set[Atom]:
        # Asked once for them all, since it takes longer than a match.
        source_of = self._with_older_classes if self._needs_older_classes(char) else str
        return {atom for atom in atoms if _compile(source_of(atom.source)).match(char)}

    def _whole(self, text: str) -> "regex.Pattern[str]":
        """The whole pattern, fit to be matched against `text`."""
        if self._needs_older_classes(text):
            return self._older
        return self._current

    def _needs_older_classes(self, text: str) -> bool:
        if text.isascii() or not self._depends_on_unicode:
            return False
        return holds_reclassed(text, self._unicode_version)

    def _with_older_classes(self, source: str) -> str:
        return with_older_classes(source, self._unicode_version)

    @cached_property
    def _older(self) -> "regex.Pattern[str]":
        return _compile(self._with_older_classes(self._source))

    @cached_property
    def _ascii_twin(self) -> re.Pattern[str]:
        """The same pattern for `re`, which is quicker but has no Unicode classes and no timeout."""
        return re.compile(f"({render(self.tree, _ascii_class)})")

    def _suits_ascii_twin(self, text: str) -> bool:
        """Each text also counts towards the length that pays for the twin."""
        self._length_matched += len(text)
        return self._is_linear and self._length_matched >= _TWIN_FROM_LENGTH and text.isascii()

    def _patience(self, text: str) -> float | None:
        if self._is_linear:
            return None
        return _PATIENCE_SECONDS + len(text) * _PATIENCE_PER_CHARACTER

    def _too_slow(self) -> TokviewError:
        return pattern_error(self.pattern, "backtracks for too long")

    def _edges_with_empty_matches(self, text: str) -> Iterator[int]:
        """Where each match starts and ends.

        After an empty match Python tries the same place again, while the references move on. Nor do they take an empty
        match that touches the end of the last one.
        """
        compiled = self._whole(text)
        patience = self._patience(text)
        at = 0
        last_end = None
        while at <= len(text):
            found = compiled.search(text, at, concurrent=False, timeout=patience)
            if not found:
                return
            start, end = found.span()
            if end != last_end:
                yield start
                yield end
            last_end = end
            at = max(end, start + 1)


@lru_cache(maxsize=256)
def matcher_for(pattern: Pattern) -> Matcher:
    return Matcher(pattern)
