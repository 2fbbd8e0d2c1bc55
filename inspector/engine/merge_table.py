"""A BPE model's merges, in one form however its file states them, and what follows from them for each entry."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

from inspector.engine.bpe import NO_MERGE, WINDOW, Merge, merge, merge_in_windows
from inspector.engine.bulk import is_bulk
from inspector.engine.entries import Finder, ids_by_entry, numbered
from inspector.engine.numbering import merge_columns
from inspector.engine.spec import JOINT, Bpe

if TYPE_CHECKING:
    from inspector.engine.batch.models.spellings import Spellings

# Where entries mark the inside of a word (##), symbols mark its start instead, so that merging only ever joins.
WORD_START = "\ufffe"
_LONGEST_WITHOUT_WINDOWS = 2 * WINDOW
_WINDOWS_CACHED = 4096
_LONGEST_BATCH_ROW = 4096


class MergeTable:
    """`ranks[left + joint + right]` is the rank of the merge of two symbols, and `symbol_ids` gives a symbol's slot."""

    def __init__(self, model: Bpe) -> None:
        self.model = model
        self.is_plain_bytes = model.byte_level and not model.continuing and not model.word_end
        self.joint = "" if model.merges is None else JOINT
        # A short text is encoded through these two, and so does not wait for the dicts.
        self.id_finder = Finder(partial(ids_by_entry, model), model.entries, model.entry_order)
        self._rank_finder = self._new_rank_finder()
        self._merged_window = lru_cache(maxsize=_WINDOWS_CACHED)(self._merge_window)

    def _new_rank_finder(self) -> Finder:
        model = self.model
        if model.merges is None and not model.scores and not model.continuing:
            return self.id_finder
        return Finder(self._ranks, model.merges or (), model.merge_order)

    @cached_property
    def entry_ids(self) -> dict[str, int]:
        return self.id_finder.as_dict()

    @cached_property
    def ranks(self) -> dict[str, int]:
        return self._rank_finder.as_dict()

    def _symbol_forms(self, entry: str) -> list[str]:
        """An entry at the start of a word and then, if it is marked as `##ing` is, inside one."""
        forms = [WORD_START + entry]
        if entry.startswith(self.model.continuing):
            forms.append(entry.removeprefix(self.model.continuing))
        return forms

    @cached_property
    def symbol_ids(self) -> dict[str, int]:
        if not self.model.continuing:
            return self.entry_ids
        return {form: id for entry, id in self.entry_ids.items() for form in self._symbol_forms(entry)}

    def _ranks(self) -> dict[str, int]:
        if self.model.merges is not None:
            return self._ranks_from_list(self.model.merges)
        if self.model.scores:
            return self._ranks_from_scores(self.model.scores)
        # A rank file: any two symbols that spell an entry merge, and its id is their rank.
        return self.symbol_ids

    def _ranks_from_list(self, pairs: Sequence[str]) -> dict[str, int]:
        if not self.model.continuing:
            return numbered(pairs)
        ranks = {}
        for rank, pair in enumerate(pairs):
            left, _, right = pair.partition(JOINT)
            for form in self._symbol_forms(left):
                ranks[form + JOINT + right.removeprefix(self.model.continuing)] = rank
        return ranks

    def _ranks_from_scores(self, scores: list[float]) -> dict[str, int]:
        highest_first = sorted(set(scores), reverse=True)
        rank_of_score = {score: rank for rank, score in enumerate(highest_first)}
        return {symbol: rank_of_score[scores[id]] for symbol, id in self.symbol_ids.items()}

    def merged(self, symbols: list[str], limit: int = NO_MERGE) -> list[str]:
        """What merging makes of some symbols. Their list is used up."""
        if len(symbols) > _LONGEST_WITHOUT_WINDOWS:
            return merge_in_windows(symbols, partial(self._merged_window, limit))
        return merge(symbols, self._rank_finder, self.joint, limit)

    def _merge_window(self, limit: int, window: tuple[str, ...]) -> list[str]:
        return merge(list(window), self._rank_finder, self.joint, limit)

    def rank_of(self, left: str, right: str) -> int | None:
        """The rank of the merge of two symbols, as it is shown."""
        rank = self.ranks.get(left + self.joint + right)
        if rank is None:
            return None
        return rank - self.model.rank_offset

    def as_shown(self, made: Merge) -> Merge:
        """A rank file whose ids were moved up, to make room for special tokens, shows the ranks that it stated."""
        if not self.model.rank_offset:
            return made
        return Merge(made.at, made.left, made.right, made.rank - self.model.rank_offset)

    def entry_symbols(self, entry: str) -> list[str]:
        """The starting symbols of an entry, with the marks that it carries itself."""
        word_end = self.model.word_end
        text = entry
        if self.model.continuing:
            text = self._symbol_forms(entry)[-1] or entry
        ends_word = word_end and text.endswith(word_end) and text != word_end
        if ends_word:
            text = text.removesuffix(word_end)
        symbols = list(text)
        if symbols[0] == WORD_START and len(symbols) > 1:
            symbols[:2] = [WORD_START + symbols[1]]
        if ends_word:
            symbols[-1] += word_end
        return symbols

    def merge_that_makes(self, id: int) -> Merge | None:
        """Wherever a token is made, it is made by the last merge of its own spelling, if that ends in one symbol.

        No merge has crossed the token's edges by then, so its neighbours made no difference to what happened inside.
        """
        entries = self.model.entries
        if id >= len(entries) or self.id_finder.get(entries[id]) != id:
            return None
        log: list[Merge] = []
        symbols = merge(self.entry_symbols(entries[id]), self._rank_finder, self.joint, log=log)
        if len(symbols) > 1 or not log:
            return None
        return self.as_shown(log[-1])

    @cached_property
    def unmergeable(self) -> frozenset[int]:
        """The entries that merging their own spelling does not reach. Then no merging of any text does."""
        if self.model.unmergeable is not None:
            return self.model.unmergeable
        suspects = self._spellings.suspects if self._spellings else self.entry_ids
        unreached = set()
        for entry in suspects:
            if len(self.merged(self.entry_symbols(entry))) > 1:
                unreached.add(self.entry_ids[entry])
        return frozenset(unreached)

    @cached_property
    def columns(self) -> bytes:
        """For the batch loop, whose symbols are ids. Where `##` marks entries, two symbols can have one id."""
        if self.model.continuing:
            return b""
        return self.model.columns or merge_columns(self.entry_ids, self.ranks, self.joint)

    @property
    def firing_columns(self) -> bytes:
        """The same, less the merges that no text ever brings about."""
        return self._spellings.columns if self._spellings else self.columns

    @cached_property
    def _spellings(self) -> "Spellings | None":
        """None where the batch loop cannot merge the entries, or would be no quicker."""
        lengths = list(map(len, self.entry_ids))
        if self.model.word_end or not is_bulk(sum(lengths)) or max(lengths) > _LONGEST_BATCH_ROW or not self.columns:
            return None
        from inspector.engine.batch.models.merging import Merges
        from inspector.engine.batch.models.spellings import merge_spellings

        return merge_spellings(self.entry_ids, Merges.of(self.columns, len(self.model.entries)))

    @cached_property
    def ranks_in_order(self) -> list[int]:
        """The rank of each merge, lowest first."""
        if self.model.merges is not None:
            # A merge such as `##i` + `##n` is there twice, once for each form of its left half.
            return sorted(set(self.ranks.values()))
        # With no list of merges there is one for each entry, save for single symbols and those known to be unreached.
        unreached = self.model.unmergeable or frozenset()
        ranks = []
        # `ranks` was made from `symbol_ids`, and so has the same keys in the same order.
        for (symbol, id), rank in zip(self.symbol_ids.items(), self.ranks.values()):
            if len(symbol) > 1 and id not in unreached:
                ranks.append(rank)
        return sorted(ranks)

    def listed_results(self) -> list[str]:
        """The entry that each merge in the model's list makes, if it has a list."""
        marked_joint = JOINT + self.model.continuing
        return [pair.replace(marked_joint, "").replace(JOINT, "") for pair in self.model.merges or ()]
