"""What a pattern can and cannot do, proved from its structure rather than by trying texts.

Each atom becomes a position, with the positions that may follow it (Glushkov's construction). Lookaheads and anchors
become positions that peek. The result allows more than the pattern does, so what it rules out is ruled out.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from inspector.engine.memo import Memo
from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.patterns.tree import Anchor, Atom, Group, Node, Repeat, walk
from inspector.engine.spec import Pattern

_ANYTHING = Atom("(?s:.)")
_MAX_UNROLLED = 8
_MAX_POSITIONS = 2000


class _Part(NamedTuple):
    first: frozenset[int] = frozenset()
    last: frozenset[int] = frozenset()
    optional: bool = True


class Shape:
    def __init__(self, pattern: Pattern) -> None:
        self._matcher = matcher_for(pattern)
        self._atoms: list[Atom] = []
        self._follow: list[set[int]] = []
        self._peeks: set[int] = set()
        self._boundaries: set[int] = set()
        self._looks_behind = self._matcher.can_be_empty
        whole = self._build(self._matcher.tree, peeking=False)
        self._looks_behind |= not self._boundaries.isdisjoint(whole.first)
        self._unconditional = Group(":", tuple(b for b in self._matcher.tree.branches if not any(map(_asserts, b))))
        self.positions = Memo(self._positions)
        self.always_matches = Memo(self._always_matches)

    def _position(self, atom: Atom, peeking: bool) -> _Part:
        position = len(self._atoms)
        self._atoms.append(atom)
        self._follow.append(set())
        if peeking:
            self._peeks.add(position)
        return _Part(frozenset({position}), frozenset({position}), False)

    def _chain(self, parts: Iterable[_Part]) -> _Part:
        whole = _Part()
        for part in parts:
            for position in whole.last:
                self._follow[position] |= part.first
            first = whole.first | part.first if whole.optional else whole.first
            last = whole.last | part.last if part.optional else part.last
            whole = _Part(first, last, whole.optional and part.optional)
        return whole

    def _build(self, node: Node, peeking: bool) -> _Part:
        match node:
            case Atom():
                return self._position(node, peeking)
            case Anchor(source):
                self._looks_behind |= r"\A" in source
                peek = self._position(_ANYTHING, True)
                if any(sign in source for sign in (r"\b", r"\B", r"\w")):
                    self._boundaries |= peek.first
                return _Part(peek.first)
            case Repeat(body, least, most) if most and most <= _MAX_UNROLLED and len(self._atoms) < _MAX_POSITIONS:
                copies = [self._build(body, peeking) for _ in range(most)]
                return self._chain(c._replace(optional=c.optional or n >= least) for n, c in enumerate(copies))
            case Repeat(body, least):
                loop = self._build(body, peeking)
                self._chain([loop, loop])
                return loop._replace(optional=loop.optional or least == 0)
            case Group(kind, branches):
                looks = kind not in ":>"
                self._looks_behind |= kind.startswith("<")
                parts = [self._chain([self._build(part, peeking or looks) for part in b]) for b in branches]
                first = frozenset[int]().union(*(part.first for part in parts))
                last = frozenset[int]().union(*(part.last for part in parts))
                return _Part(first) if looks else _Part(first, last, any(part.optional for part in parts))

    def _positions(self, char: str) -> frozenset[int]:
        matching = {atom for atom in set(self._atoms) if self._matcher.compiled(atom, char).match(char)}
        return frozenset(position for position, atom in enumerate(self._atoms) if atom in matching)

    def _always_matches(self, char: str) -> bool:
        """Whether this character ends up inside a match whatever stands around it."""
        unconditional = self._unconditional
        return bool(unconditional.branches and self._matcher.compiled(unconditional, char).fullmatch(char))

    def keeps_apart(self, left: str, right: str) -> bool:
        """Whether the matches on each side of these two neighbours are the same with the other side gone."""
        after = self.positions[right]
        return not self._looks_behind and all(after.isdisjoint(self._follow[p]) for p in self.positions[left])

    def could_hold(self, text: str, *, after_something: bool = False) -> bool:
        """Whether this text could lie within one match."""
        everywhere = set(range(len(self._atoms))) - self._peeks
        reached = everywhere
        for at, char in enumerate(text):
            if at or after_something:
                reached = everywhere & set[int]().union(*(self._follow[position] for position in reached))
            reached = reached & self.positions[char]
        return bool(reached)


def _asserts(node: Node) -> bool:
    """Whether a match of this node can fail because of what comes after it."""
    return any(
        isinstance(part, Anchor)
        or (isinstance(part, Group) and part.kind != ":")
        or (isinstance(part, Repeat) and part.mode == "+" and not isinstance(part.body, Atom))
        for part in walk(node)
    )


@lru_cache(maxsize=256)
def shape_of(pattern: Pattern) -> Shape:
    return Shape(pattern)
