r"""Finds a pattern's matches in many pieces with one search.

Characters that no atom of the pattern tells apart are of one class: to ` ?\p{L}+`, "a" and "猫" are the same. The
search runs on the classes' numbers, with a twin of the pattern whose atoms are sets of those. Such a twin needs no
Unicode, and `re` runs it quickly. Between two pieces stands a number that no atom matches.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from inspector.engine.alphabet import LETTER_OF_BYTE
from inspector.engine.batch.characters import Characters, CharacterTable
from inspector.engine.batch.pieces import texts_of
from inspector.engine.batch.ragged import Array, Ragged
from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.patterns.tree import Anchor, Atom, render, walk
from inspector.engine.spec import Pattern

_BETWEEN_PIECES = 0
_END_OF_TEXT = r"\Z"
_END_OF_PIECE = r"(?![^\0])"
_NO_CLASS = r"[^\s\S]"


class Spans(NamedTuple):
    starts: Array
    ends: Array


class BatchMatcher:
    def __init__(self, pattern: Pattern, *, on_spelling: bool) -> None:
        """With `on_spelling`, each byte stands for its letter in `engine/alphabet.py`."""
        self._matcher = matcher_for(pattern)
        self._on_spelling = on_spelling
        nodes = list(walk(self._matcher.tree))
        self._atoms = sorted({node.source for node in nodes if isinstance(node, Atom)})
        anchors = {node.source for node in nodes if isinstance(node, Anchor)}
        self._has_twin = anchors <= {_END_OF_TEXT} and not self._matcher.can_be_empty
        # A class is known by the atoms that match it.
        self._numbers: dict[tuple[bool, ...], int] = {}
        # A character of each class, from number 1 on.
        self.examples: list[str] = []
        self._twin_source = ""
        self.classes = CharacterTable(self._classify, np.uint16)

    def _classify(self, characters: str) -> Iterator[int]:
        if self._on_spelling:
            characters = characters.translate(LETTER_OF_BYTE)
        columns = []
        for atom in self._atoms:
            members = set(self._matcher.compiled(Atom(atom), characters).findall(characters, concurrent=False))
            columns.append(map(members.__contains__, characters))
        for character, *matching in zip(characters, *columns):
            key = tuple(matching)
            if key not in self._numbers:
                self.examples.append(character)
                self._numbers[key] = len(self.examples)
                self._twin_source = ""
            yield self._numbers[key]

    def characters(self, pieces: Ragged) -> Characters:
        if self._on_spelling:
            return Characters.bytes_of(pieces)
        return Characters.of(pieces)

    def matches(self, pieces: Ragged) -> Spans:
        """In bytes."""
        characters = self.characters(pieces)
        codes = characters.codes
        if not self._has_twin:
            places = self._places_piece_by_piece(pieces)
        else:
            joins = codes.edges[1:-1]
            classes = np.insert(self.classes[codes.values], joins, _BETWEEN_PIECES)
            places = self._places_in(str(classes.astype("<u2", copy=False).data, "utf-16-le"))
            # Back to places in the pieces, which have nothing between them.
            places -= (joins + np.arange(len(joins))).searchsorted(places)
        offsets = characters.in_bytes(places)
        return Spans(offsets[0::2], offsets[1::2])

    def _places_in(self, classes: str) -> Array:
        """By turns where a match starts and where it ends."""
        if not self._twin_source:
            self._twin_source = render(self._matcher.tree, self._twin_atom).replace(_END_OF_TEXT, _END_OF_PIECE)
        lengths = np.fromiter(self._matcher.lengths_by_twin(self._twin_source, classes), np.intp)
        return np.cumsum(lengths, out=lengths)[:-1]

    def _twin_atom(self, atom: str) -> str:
        column = self._atoms.index(atom)
        members = [f"\\u{number:04x}" for key, number in self._numbers.items() if key[column]]
        if not members:
            return _NO_CLASS
        return f"[{''.join(members)}]"

    def _places_piece_by_piece(self, pieces: Ragged) -> Array:
        if self._on_spelling:
            texts = [row.decode("latin-1").translate(LETTER_OF_BYTE) for row in pieces.as_bytes()]
        else:
            texts = texts_of(pieces)
        places = []
        start = 0
        for text in texts:
            *inner, start = accumulate(map(len, self._matcher.parts(text)), initial=start)
            places += inner[1:]
        return np.array(places, np.intp)


@lru_cache(maxsize=256)
def batch_matcher_for(pattern: Pattern, *, on_spelling: bool = False) -> BatchMatcher:
    return BatchMatcher(pattern, on_spelling=on_spelling)
