r"""What a pattern can and cannot do, proved from its structure rather than by trying texts.

Each atom of the pattern becomes a state, which knows the states that may follow it (Glushkov's construction). For
` ?[a-z]+|\s+(?!\S)` they are:

    state  reads            may be followed by
    0      a space          1
    1      a letter         1
    2      \s               2, 3
    3      \S (only peeks)  nothing

Every attempt to match walks along these links, a character a state. Lookaheads and anchors are states too, since what
they see decides the match although they take nothing.

The links leave out the order of the alternatives, greed and large counts, so they allow more walks than the pattern
makes. That errs on the safe side: if no walk can do something, no match can.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from inspector.engine.memo import Memo
from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.patterns.tree import (
    Alternatives,
    Anchor,
    Atom,
    Branch,
    Greed,
    Landmark,
    Node,
    Parenthesis,
    Repeat,
    walk,
)
from inspector.engine.spec import Pattern

_ANYTHING = Atom("(?s:.)")
# A repeat with more copies than this, or in a pattern that has grown too large, is taken to have no limit.
_MAX_COPIES = 8
_MAX_STATES = 2000


class _Fragment(NamedTuple):
    """A part of the pattern: the states that a walk enters it by and leaves it from, and whether it can be skipped."""

    first: frozenset[int] = frozenset()
    last: frozenset[int] = frozenset()
    optional: bool = True


class _Builder:
    """Turns a tree into states, which are numbered as they are made."""

    def __init__(self) -> None:
        self.atoms: list[Atom] = []
        self.followers: list[set[int]] = []
        self.peeking: set[int] = set()
        self.word_edges: set[int] = set()
        self.looks_behind = False

    def build(self, node: Node, *, peeks: bool) -> _Fragment:
        match node:
            case Atom():
                return self._state(node, peeks=peeks)
            case Anchor():
                return self._anchor(node)
            case Repeat():
                return self._repeat(node, peeks=peeks)
            case Alternatives():
                return self._alternatives(node, peeks=peeks)

    def _state(self, atom: Atom, *, peeks: bool) -> _Fragment:
        state = len(self.atoms)
        self.atoms.append(atom)
        self.followers.append(set())
        if peeks:
            self.peeking.add(state)
        only = frozenset({state})
        return _Fragment(first=only, last=only, optional=False)

    def _anchor(self, anchor: Anchor) -> _Fragment:
        """`$` cares whether anything at all comes next, so an anchor is a lookahead for any character."""
        peek = self._state(_ANYTHING, peeks=True)
        if anchor.landmark is Landmark.START:
            self.looks_behind = True
        elif anchor.landmark is Landmark.WORD_EDGE:
            self.word_edges |= peek.first
        elif anchor.landmark is Landmark.LAST_LINE_END:
            # It looks past a line break, at a second character.
            self._link(peek, self._state(_ANYTHING, peeks=True))
        return _side_track(peek.first)

    def _repeat(self, repeat: Repeat, *, peeks: bool) -> _Fragment:
        if repeat.most and repeat.most <= _MAX_COPIES and len(self.atoms) < _MAX_STATES:
            # a{1,3} is a a? a?
            copies = [self.build(repeat.body, peeks=peeks) for _ in range(repeat.most)]
            required = copies[: repeat.least]
            optional = [copy._replace(optional=True) for copy in copies[repeat.least :]]
            return self._in_sequence(required + optional)
        loop = self.build(repeat.body, peeks=peeks)
        self._link(loop, loop)
        if repeat.least == 0:
            return loop._replace(optional=True)
        return loop

    def _alternatives(self, node: Alternatives, *, peeks: bool) -> _Fragment:
        if node.kind.looks_behind:
            self.looks_behind = True
        first: frozenset[int] = frozenset()
        last: frozenset[int] = frozenset()
        optional = False
        for branch in node.branches:
            parts = [self.build(inner, peeks=peeks or node.kind.only_looks) for inner in branch]
            fragment = self._in_sequence(parts)
            first |= fragment.first
            last |= fragment.last
            optional = optional or fragment.optional
        if node.kind.only_looks:
            return _side_track(first)
        return _Fragment(first, last, optional)

    def _in_sequence(self, parts: Iterable[_Fragment]) -> _Fragment:
        """In `a?bc?` a walk can enter by a or b, and leave from b or c."""
        whole = _Fragment()
        for part in parts:
            self._link(whole, part)
            first = whole.first
            if whole.optional:
                first |= part.first
            last = part.last
            if part.optional:
                last |= whole.last
            whole = _Fragment(first, last, whole.optional and part.optional)
        return whole

    def _link(self, before: _Fragment, after: _Fragment) -> None:
        for state in before.last:
            self.followers[state] |= after.first


def _side_track(first: frozenset[int]) -> _Fragment:
    """A lookahead leads nowhere: the match goes on from where it was, as if the lookahead had been skipped."""
    return _Fragment(first, last=frozenset(), optional=True)


class Automaton:
    def __init__(self, pattern: Pattern) -> None:
        self._matcher = matcher_for(pattern)
        tree = self._matcher.tree
        builder = _Builder()
        whole = builder.build(tree, peeks=False)
        self._atoms = builder.atoms
        self._followers = builder.followers
        self._taking = frozenset(range(len(builder.atoms))) - builder.peeking

        # Whether a match can depend on the text before it. A pattern that can match nothing does, since an empty match
        # is skipped where the previous match has just ended.
        starts_at_word_edge = not builder.word_edges.isdisjoint(whole.first)
        self._looks_behind = builder.looks_behind or starts_at_word_edge or self._matcher.can_be_empty

        self._unconditional = Alternatives(tuple(filter(_is_unconditional, tree.branches)))
        self.states_reading = Memo(self._states_reading)
        self.always_matches = Memo(self._always_matches)

    def _states_reading(self, char: str) -> frozenset[int]:
        matching = self._matcher.atoms_matching(set(self._atoms), char)
        return frozenset(state for state, atom in enumerate(self._atoms) if atom in matching)

    def _always_matches(self, char: str) -> bool:
        """Whether this character ends up inside a match whatever stands around it.

        It does if it is a whole match, alone, for a branch that nothing around it can spoil. For then either an earlier
        match takes it in, or the search arrives at it and finds at least that branch.
        """
        if not self._unconditional.branches:
            return False
        return bool(self._matcher.compiled(self._unconditional, char).fullmatch(char))

    def keeps_apart(self, left: str, right: str) -> bool:
        r"""Whether the matches on each side of these two neighbours are the same with the other side gone.

        Say that no state that reads `left` has a follower that reads `right`. Then every walk that gets to `left` stops
        there, just as it would at the end of the text, so the left side's matches are the same. The search starts
        afresh at `right` and, unless the pattern looks behind, cannot tell what came before.

        Only state 1 above reads "a", and its follower does not read a space. But 0 and 2 read a space, and they have
        followers that read "a":

        >>> automaton = Automaton(Pattern(r" ?[a-z]+|\s+(?!\S)"))
        >>> automaton.keeps_apart("a", " "), automaton.keeps_apart(" ", "a")
        (True, False)
        """
        if self._looks_behind:
            return False
        reading_right = self.states_reading[right]
        return all(reading_right.isdisjoint(self._followers[state]) for state in self.states_reading[left])

    def could_hold(self, text: str, *, after_something: bool = False, before_something: bool = False) -> bool:
        """Whether this text could lie within one match, and if asked, not at its start or not at its end.

        The text may begin anywhere in a match, so walks start from every state at once. If they all die out before the
        text ends, no match holds it.

        >>> digits = Automaton(Pattern("[0-9]{1,3}"))
        >>> digits.could_hold("123"), digits.could_hold("1234"), digits.could_hold("123", after_something=True)
        (True, False, False)
        """
        reached = self._taking
        for at, char in enumerate(text):
            if at > 0 or after_something:
                reached = self._taken_after(reached)
            reached &= self.states_reading[char]
        if before_something:
            reached = self._taken_after(reached)
        return bool(reached)

    def sorted_apart(self, characters: str) -> list[str]:
        """The characters in groups. The same states read all of a group, so the pattern cannot tell them apart.

        >>> sorted(Automaton(Pattern("[a-z]+|[0-9]")).sorted_apart("a1b-2"))
        ['-', '12', 'ab']
        """
        groups = [characters]
        for atom in dict.fromkeys(self._atoms):
            pattern = self._matcher.compiled(atom, characters)
            read = ["".join(pattern.findall(group, concurrent=False)) for group in groups]
            unread = [pattern.sub("", group, concurrent=False) for group in groups]
            groups = list(filter(None, read + unread))
        return groups

    def _taken_after(self, states: Iterable[int]) -> frozenset[int]:
        followers = chain.from_iterable(self._followers[state] for state in states)
        return self._taking.intersection(followers)


def _is_unconditional(branch: Branch) -> bool:
    nodes = chain.from_iterable(map(walk, branch))
    return not any(map(_heeds_surroundings, nodes))


def _heeds_surroundings(node: Node) -> bool:
    """Whether this node can make a match that succeeds alone fail inside a longer text."""
    match node:
        case Atom():
            return False
        case Anchor():
            return True
        case Alternatives(kind=kind):
            return kind is not Parenthesis.PLAIN
        case Repeat(body=body, greed=greed):
            # Like an atomic group, it may take more in a longer text, and will not give that back.
            return greed is Greed.POSSESSIVE and not isinstance(body, Atom)


@lru_cache(maxsize=256)
def automaton_for(pattern: Pattern) -> Automaton:
    return Automaton(pattern)
