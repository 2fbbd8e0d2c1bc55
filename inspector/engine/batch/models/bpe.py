"""The BPE model, for many pieces."""

from functools import cached_property, partial

import numpy as np

from inspector.engine.batch.characters import Characters, CharacterTable
from inspector.engine.batch.models.base import BatchModel, Cover
from inspector.engine.batch.models.merging import MERGED_AWAY, NO_SYMBOL, Merger, Merges
from inspector.engine.batch.models.segments import records_in_segments
from inspector.engine.batch.models.windows import merged_in_windows
from inspector.engine.batch.pieces import texts_of
from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.bpe import NO_MERGE
from inspector.engine.models import BpeEncoder
from inspector.engine.numbering import NO_ENTRY
from inspector.engine.strings import listed

# Stands for NO_SYMBOL in the plain loop. It is a lone surrogate, which no entry holds.
_NO_LETTER = "\ud800"


class BatchBpe(BatchModel[BpeEncoder]):
    def __init__(self, encoder: BpeEncoder) -> None:
        super().__init__(encoder)
        merges = Merges.of(encoder.columns, len(encoder.model.entries))
        if encoder.limit != NO_MERGE:
            merges = merges.only(merges.ranks < encoder.limit)
        self._merger = Merger(merges)
        self._symbols = CharacterTable(partial(self._symbols_of, mark=""), np.int32)
        self._last_symbols = CharacterTable(partial(self._symbols_of, mark=encoder.model.word_end), np.int32)

    @cached_property
    def _stray_codes(self) -> Array:
        """The characters that have no entry, and yet can merge because a longer entry holds them."""
        strays: set[str] = set()
        if self.encoder.model.merges is None and not self.encoder.model.drop_before_merging:
            strays = set("".join(self.encoder.ids)).difference(self.encoder.ids)
        return np.array(list(map(ord, strays)), np.uint32)

    def _symbols_of(self, characters: str, mark: str) -> list[int]:
        if not self._model.byte_level:
            characters = self.encoder.spell(characters)
        return [self.encoder.id_of(char + mark, NO_SYMBOL) for char in characters]

    def records(self, pieces: Ragged) -> Ragged:
        """A long piece comes alone (see `run_in_slices`), and is merged a segment at a time."""
        # Where text that is dropped before merging still gets a token, that token says nothing of its neighbours.
        has_stand_in = self._model.byte_fallback or self._model.unknown_id is not None
        if len(pieces) > 1 or (self.encoder.model.drop_before_merging and has_stand_in):
            return super().records(pieces)
        return Ragged.one_row(records_in_segments(pieces.values, super().records, by_byte=self._model.byte_level))

    def tokens(self, pieces: Ragged, characters: Characters) -> Cover:
        codes = characters.codes
        symbols = self._symbols[codes.values]
        if self._model.word_end:
            lasts = codes.edges[1:] - 1
            symbols[lasts] = self._last_symbols[codes.values[lasts]]
        merged = self._merged(Ragged(symbols, codes.edges))
        starts = np.flatnonzero(merged != MERGED_AWAY)
        ids = merged[starts]

        missing = np.flatnonzero(ids == NO_SYMBOL)
        ids[missing] = NO_ENTRY
        # A character with no entry took no part in merging here. In the plain loop a stray, or one with a mark, can.
        odd = starts[missing]
        if len(odd) and not self._model.word_end:
            odd = odd[np.isin(self.letters(characters.codes).values[odd], self._stray_codes)]
        whole = self._taken_whole(pieces, starts.searchsorted(codes.edges))
        doubtful = np.concatenate([codes.rows_holding(odd), whole])
        return Cover(ids, starts, doubtful)

    def _merged(self, rows: Ragged) -> Array:
        """As `Merger.merged`. Where symbols with no entry are dropped first, their neighbours can merge."""
        is_kept = rows.values != NO_SYMBOL
        if not self.encoder.model.drop_before_merging or is_kept.all():
            return merged_in_windows(rows, self._merger, self._merged_plainly)
        kept_before = edges_of(is_kept)
        kept = Ragged(rows.values[is_kept], kept_before[rows.edges])
        merged = merged_in_windows(kept, self._merger, self._merged_plainly)
        # A symbol that was dropped from the middle of a token counts as part of it.
        next_kept = np.append(merged, NO_SYMBOL)[kept_before[:-1]]
        return np.where(is_kept | (next_kept == MERGED_AWAY), next_kept, NO_SYMBOL)

    def _taken_whole(self, pieces: Ragged, token_edges: Array) -> Array:
        """The pieces that are looked up whole, although merging leaves them in several tokens."""
        entries = self.encoder.taken_whole
        if not entries:
            return np.empty(0, np.intp)
        in_several = np.flatnonzero(np.diff(token_edges) > 1)
        spelled = map(self.encoder.spell, texts_of(pieces.take(in_several)))
        whole: Array = in_several[np.fromiter(map(entries.__contains__, spelled), bool, len(in_several))]
        return whole

    def _merged_plainly(self, rows: Ragged) -> Array:
        entries = listed(self._model.entries)
        merged = np.full(len(rows.values), MERGED_AWAY, np.int32)
        for start, length in zip(rows.starts.tolist(), rows.lengths.tolist()):
            row = rows.values[start : start + length].tolist()
            symbols = [_NO_LETTER if id == NO_SYMBOL else entries[id] for id in row]
            tokens = self.encoder.table.merged(symbols, self.encoder.limit)
            # Each symbol is one character, save that the last may carry a mark.
            places = start + np.cumsum([0, *map(len, tokens[:-1])])
            merged[places] = [self.encoder.id_of(token, NO_SYMBOL) for token in tokens]
        return merged
