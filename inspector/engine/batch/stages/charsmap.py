"""Where SentencePiece's normaliser may change a text: it walks the trie of rules from every character at once."""

from typing import NamedTuple

import numpy as np

from inspector.engine.alphabet import BYTE_COUNT
from inspector.engine.batch.characters import Characters, byte_pairs, looked_up, members_of, starts_character
from inspector.engine.batch.ragged import Array, Ragged, edges_of, ranges
from inspector.engine.batch.stages.matching import Spans
from inspector.engine.batch.stages.rewrite import BatchRewriter, stretches_around
from inspector.engine.stages.charsmap import STICKY, CharsmapNormalizer
from inspector.engine.stages.trie import ENDS_RULE, LABEL, base_of

# A walk takes about 80 bytes, and a piece can have millions.
_WALKS_AT_ONCE = 1 << 16


class _Children(NamedTuple):
    """Which walks found a child for their byte; and for those, its base and whether a rule ends there."""

    found: Array
    bases: Array
    ends_rule: Array


class BatchCharsmap(BatchRewriter):
    def __init__(self, stage: CharsmapNormalizer) -> None:
        super().__init__(stage)
        self._normalizer = stage
        self._units = np.frombuffer(stage.trie.units, np.uint32).astype(np.intp)
        self._root = base_of(0, int(self._units[0]))
        self._may_open_rule = self._openings().ravel()

    def _openings(self) -> Array:
        """For each two bytes, whether a rule is the first or starts with both. Most walks need not set out."""
        every_byte = np.arange(BYTE_COUNT)
        table = np.zeros((BYTE_COUNT, BYTE_COUNT), bool)
        firsts = self._children(np.full(BYTE_COUNT, self._root), every_byte)
        seconds = self._children(firsts.bases.repeat(BYTE_COUNT), np.tile(every_byte, len(firsts.found)))
        first, second = np.divmod(seconds.found, BYTE_COUNT)
        table[firsts.found[first], second] = True
        table[firsts.found[firsts.ends_rule]] = True
        return table

    def _children(self, bases: Array, labels: Array) -> _Children:
        """One step of `RuleTrie.prefixes`."""
        nodes = bases ^ labels
        units = self._units.take(nodes, mode="clip")
        found = np.flatnonzero(((units & LABEL) == labels) & (labels > 0))
        units = units[found]
        return _Children(found, base_of(nodes[found], units), (units & ENDS_RULE) > 0)

    def suspects(self, pieces: Ragged) -> Spans:
        characters = Characters.of(pieces)
        codes = characters.codes.values
        starts, ends = self._longest_rules(pieces.values)
        firsts = characters.places_of(starts)
        if self._normalizer.step.by_grapheme:
            is_sticky = members_of(STICKY.pattern).holds(codes)
            return stretches_around(characters, firsts, follows_on=is_sticky | np.roll(is_sticky, 1))
        # Neither a rule nor a text that is kept from the rules may be cut.
        kept = np.array(list(self._normalizer.kept_spans(str(pieces.values.data, "utf-8"))), np.intp).reshape(-1, 2)
        follows_on = np.zeros(len(codes), bool)
        follows_on[_inside(firsts, characters.places_of(ends))] = True
        follows_on[_inside(*kept.T)] = True
        return stretches_around(characters, firsts, follows_on)

    def _longest_rules(self, data: Array) -> Spans:
        """From each character at which there is one."""
        # No rule holds a NUL, so every walk stops at this one.
        padded = np.append(data, np.uint8(0))
        starts = np.flatnonzero(looked_up(self._may_open_rule, byte_pairs(data)) & starts_character(data))
        parts = np.array_split(starts, len(starts) // _WALKS_AT_ONCE + 1)
        ends = np.concatenate([self._rule_ends(padded, part) for part in parts])
        return Spans(starts[ends > 0], ends[ends > 0])

    def _rule_ends(self, padded: Array, starts: Array) -> Array:
        """Where the longest rule from each start ends, or zero."""
        ends = np.zeros_like(starts)
        walks = np.arange(len(starts))
        bases = np.full(len(starts), self._root)
        at = starts
        while len(walks):
            found, bases, ends_rule = self._children(bases, padded[at])
            walks = walks[found]
            at = at[found] + 1
            ends[walks[ends_rule]] = at[ends_rule]
        return ends


def _inside(starts: Array, ends: Array) -> Array:
    """Every place in these spans but their first."""
    lengths = ends - starts - 1
    return ranges(starts + 1, lengths, edges_of(lengths))
