"""Where each kind of normaliser may change a text."""

from functools import lru_cache

import numpy as np

from inspector.engine.batch.characters import Characters, CharacterSet, members_of, wide_codes
from inspector.engine.batch.ragged import Ragged
from inspector.engine.batch.stages.charsmap import BatchCharsmap
from inspector.engine.batch.stages.matching import Spans, batch_matcher_for
from inspector.engine.batch.stages.rewrite import BatchRewriter, stretches_around
from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.stages import unicode_forms
from inspector.engine.stages.charsmap import CharsmapNormalizer
from inspector.engine.stages.replacements import Rewritten, edits_between
from inspector.engine.stages.rewrite import Replacer, Rewriter, Translator
from inspector.engine.stages.stage import Position
from inspector.engine.stages.unicode_forms import UnicodeNormalizer
from inspector.engine.tables import character_map

_NO_SPANS = Spans(np.empty(0, np.intp), np.empty(0, np.intp))


def batch_rewriter_for(stage: Rewriter) -> BatchRewriter:
    match stage:
        case Translator():
            return _Characters(stage)
        case UnicodeNormalizer():
            return _Clusters(stage)
        case CharsmapNormalizer():
            return BatchCharsmap(stage)
        case Replacer() if not matcher_for(stage.step.pattern).can_be_empty:
            return _Matches(stage)
    return _WholePieces(stage)


class _WholePieces(BatchRewriter):
    takes_pieces_whole = True

    def suspects(self, pieces: Ragged) -> Spans:
        return Spans(pieces.starts, pieces.edges[1:])


class _Matches(BatchRewriter):
    def __init__(self, stage: Replacer) -> None:
        super().__init__(stage)
        self._matcher = batch_matcher_for(stage.step.pattern)
        self._content = stage.step.content

    def suspects(self, pieces: Ragged) -> Spans:
        return self._matcher.matches(pieces)

    def rewrite(self, stretch: str, position: Position) -> Rewritten:
        _, edits = edits_between(stretch, self._content)
        return self._content, list(edits)


class _Characters(BatchRewriter):
    def __init__(self, stage: Translator) -> None:
        super().__init__(stage)
        self._table = character_map(stage.step.table)
        self._changes = _changed_by(stage.step.table)

    def suspects(self, pieces: Ragged) -> Spans:
        characters = Characters.of(pieces)
        places = np.flatnonzero(self._changes.holds(characters.codes.values))
        return Spans(characters.in_bytes(places), characters.in_bytes(places + 1))

    def rewrite(self, stretch: str, position: Position) -> Rewritten:
        new = self._table[ord(stretch)]
        _, edits = edits_between(stretch, new)
        return new, list(edits)


@lru_cache(maxsize=16)
def _changed_by(name: str) -> CharacterSet:
    table = character_map(name)
    return CharacterSet(lambda characters: [char for char in characters if table[ord(char)] != char])


class _Clusters(BatchRewriter):
    def __init__(self, stage: UnicodeNormalizer) -> None:
        super().__init__(stage)
        self._suspects = members_of(f"{unicode_forms.ATTACHED}|{unicode_forms.ruled_out(stage.step.form)}")

    def suspects(self, pieces: Ragged) -> Spans:
        if not self._suspects.holds(wide_codes(pieces.values)).any():
            return _NO_SPANS
        characters = Characters.of(pieces)
        codes = characters.codes.values
        is_attached = members_of(unicode_forms.ATTACHED).holds(codes)
        return stretches_around(characters, np.flatnonzero(self._suspects.holds(codes)), follows_on=is_attached)
