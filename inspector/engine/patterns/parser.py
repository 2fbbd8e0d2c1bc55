"""Reads a pattern, in its own dialect, into a tree.

A construct that is not known here is refused, never passed on to mean something else.
"""

import re

from inspector.engine.patterns.dialects import LINE_ANCHORS
from inspector.engine.patterns.scanner import MAX_DEPTH, Scanner
from inspector.engine.patterns.tree import (
    Alternatives,
    Anchor,
    Atom,
    Branch,
    Greed,
    Node,
    Parenthesis,
    Repeat,
    unrolled_size,
)
from inspector.engine.spec import Pattern

_MAX_COUNT = 10_000
_MAX_UNROLLED = 50_000
# The least and the most times that each sign repeats.
_COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}

# The letters of the flags, as in (?i).
_IGNORE_CASE = "i"
_ANCHORS_BY_LINE = "m"
_DOT_MATCHES_ALL = "s"


def parse(pattern: Pattern) -> Alternatives:
    return _Parser(pattern).whole()


class _Parser:
    """Recursive descent: alternatives are made of branches, a branch of elements, and an element may be repeated."""

    def __init__(self, pattern: Pattern) -> None:
        self._scanner = Scanner(pattern)
        self._syntax = self._scanner.syntax
        self._take = self._scanner.take
        self._refusal = self._scanner.refusal
        self._flags: frozenset[str] = frozenset()

    def whole(self) -> Alternatives:
        tree = self._alternatives(Parenthesis.PLAIN, depth=0)
        if self._scanner.next_character:
            raise self._refusal("an unmatched )")
        if unrolled_size(tree) > _MAX_UNROLLED:
            raise self._refusal("counts that multiply to too many")
        return tree

    def _alternatives(self, kind: Parenthesis, depth: int) -> Alternatives:
        if depth > MAX_DEPTH:
            raise self._refusal("groups nested too deeply")
        scanner = self._scanner
        branches = []
        written = []
        while True:
            start = scanner.at
            branches.append(self._branch(depth))
            written.append(scanner.text[start : scanner.at])
            if not self._take(r"\|"):
                return Alternatives(tuple(branches), kind, tuple(written))

    def _branch(self, depth: int) -> Branch:
        nodes = []
        while self._scanner.next_character not in ("|", ")", ""):
            if switch := self._take(r"\(\?([ims]*)-?([ims]*)\)"):
                self._switch_flags(switch)
            else:
                element = self._element(depth)
                nodes.append(self._with_repeats(element))
        return tuple(nodes)

    def _switch_flags(self, switch: re.Match[str]) -> None:
        """In (?i-s), the flags before the dash go on and those after it go off."""
        on, off = switch.groups()
        if self._syntax.m_means_s:
            on = on.replace("m", "s")
            off = off.replace("m", "s")
        self._flags = self._flags.union(on).difference(off)

    def _element(self, depth: int) -> Node:
        if self._take(r"\("):
            return self._parenthesis(depth + 1)
        if anchor := self._take(r"[$^]|\\[AzZbB]"):
            return self._anchor(anchor[0])
        if own_class := self._scanner.take_one_of(self._syntax.classes_outside_brackets):
            return Atom(own_class)
        if self._take(r"\."):
            return Atom("(?s:.)" if _DOT_MATCHES_ALL in self._flags else r"[^\n]")
        if self._scanner.next_character in _COUNTS:
            raise self._refusal("nothing to repeat")
        if self._take(r"\["):
            source = self._scanner.bracketed_class(depth)
        else:
            source = self._scanner.character()
        if _IGNORE_CASE in self._flags:
            source = _in_any_case(source)
        return Atom(source)

    def _anchor(self, written: str) -> Anchor:
        if _ANCHORS_BY_LINE in self._flags and written in LINE_ANCHORS:
            return LINE_ANCHORS[written]
        return self._syntax.anchors[written]

    def _parenthesis(self, depth: int) -> Alternatives:
        outer_flags = self._flags
        kind = Parenthesis.PLAIN
        if switch := self._take(r"\?([ims]*)-?([ims]*):"):
            self._switch_flags(switch)
        elif sign := self._take(r"\?(<?[=!]|>)"):
            kind = Parenthesis(sign[1])
        elif self._take(r"\?P?<\w+>"):
            pass  # A name changes nothing about what matches.
        elif self._take(r"\?"):
            raise self._refusal("a kind of group that tokview does not implement")
        inside = self._alternatives(kind, depth)
        if not self._take(r"\)"):
            raise self._refusal("an unclosed (")
        self._flags = outer_flags
        return inside

    def _with_repeats(self, node: Node) -> Node:
        """Counts can pile up, as in a{2}{3}."""
        for _ in range(MAX_DEPTH):
            if signs := self._take(r"([?*+])([?+]?)"):
                least, most = _COUNTS[signs[1]]
                node = Repeat(node, least, most, Greed(signs[2]))
            elif braces := self._take(r"\{(?=,?\d)(\d{0,9})(,?)(\d{0,9})\}"):
                node = self._counted(node, braces)
            else:
                return node
        raise self._refusal("repeats nested too deeply")

    def _counted(self, node: Node, braces: re.Match[str]) -> Repeat:
        """One of {3}, {1,3}, {,3} and {3,}."""
        before_comma, comma, after_comma = braces.groups()
        least = int(before_comma or 0)
        most: int | None = least
        greed_signs = self._syntax.greed_after_count
        if comma:
            most = int(after_comma) if after_comma else None
            greed_signs = self._syntax.greed_after_range
        if max(least, most or 0) > _MAX_COUNT:
            raise self._refusal(f"a count over {_MAX_COUNT}")
        if sign := self._take(greed_signs):
            return Repeat(node, least, most, Greed(sign[0]))
        return Repeat(node, least, most)


def _in_any_case(source: str) -> str:
    """To `regex` alone, Turkish İ and ı are cases of i. So they match only where the source itself holds them."""
    may_hold_i = re.search("[iI-]", source)
    if may_hold_i:
        return rf"(?:(?![\u0130\u0131])(?i:{source})|{source})"
    return f"(?i:{source})"
