"""The BPE model: from a piece to starting symbols, through the merge loop, to ids."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property, lru_cache

from inspector.engine.bpe import NO_MERGE, WINDOW, Step, merge, merge_in_windows
from inspector.engine.head_start import HeadStart
from inspector.engine.models.base import PieceEncoder, Run, numbered
from inspector.engine.records import record, width
from inspector.engine.spec import JOINT, Bpe

# Where entries mark the inside of a word (##), symbols mark its start instead, so that merging only ever joins.
WORD_START = "\ufffe"
_HEAD_START_UP_TO = 150


class BpeEncoder(PieceEncoder[Bpe]):
    def __init__(self, model: Bpe) -> None:
        super().__init__(model)
        self.joint = "" if model.merges is None else JOINT
        self.symbol_ids = self.ids
        if model.continuing:
            self.symbol_ids = {form: id for entry, id in self.ids.items() for form in self._symbol_forms(entry)}
        self.ranks = self._ranks()
        self._is_marked = bool(model.continuing or model.word_end)
        self._is_plain = model.byte_level and not self._is_marked
        self._stop_at(NO_MERGE)

    def limited(self, limit: int) -> "BpeEncoder":
        """The same model without the merges from rank `limit` up, and without whole-piece lookup."""
        smaller = copy(self)
        smaller._stop_at(limit)
        return smaller

    def _stop_at(self, limit: int) -> None:
        model, self.limit = self.model, limit
        # Merging an entry's own spelling gives that entry, save for the few that a pack lists.
        shortcut = model.unmergeable is not None and not self._is_marked
        self._whole = self.ids if limit == NO_MERGE and (shortcut or model.lookup == "always") else {}
        self._never_whole = frozenset() if model.lookup == "always" else model.unmergeable or frozenset()
        crossings = model.crossing_merges if limit == NO_MERGE else None
        self._head_start = None if crossings is None else HeadStart(self.ranks, self.joint, crossings)
        self._merge_window = lru_cache(maxsize=4096)(lambda window: merge(list(window), self.ranks, self.joint, limit))

    def _symbol_forms(self, entry: str) -> list[str]:
        inside = entry.removeprefix(self.model.continuing)
        return [WORD_START + entry] + ([inside] if inside != entry else [])

    def _ranks(self) -> dict[str, int]:
        model = self.model
        if model.merges is None:
            if not model.scores:
                return self.symbol_ids
            order = {score: rank for rank, score in enumerate(sorted(set(model.scores), reverse=True))}
            return {symbol: order[model.scores[id]] for symbol, id in self.symbol_ids.items()}
        if not model.continuing:
            return numbered(model.merges)
        return {
            form + JOINT + right.removeprefix(model.continuing): rank
            for rank, (left, _, right) in enumerate(pair.partition(JOINT) for pair in model.merges)
            for form in self._symbol_forms(left)
        }

    @property
    def is_local(self) -> bool:
        return self.model.lookup != "always" and not self._is_marked and not self.model.drop_before_merging

    def keeps_apart(self, left: str, right: str) -> bool:
        return super().keeps_apart(left, right) and "\n" not in (left, right)

    def looked_up(self, spelled: str) -> int | None:
        """The id of a piece that this tokenizer takes whole, without merging."""
        lookup = self.model.lookup
        applies = lookup == "always" or (lookup == "newlines" and not spelled.strip("\n"))
        return self.ids.get(spelled) if applies and self.limit == NO_MERGE else None

    def _marked(self, spelled: str) -> list[str]:
        symbols = list(spelled)
        if self.model.continuing:
            symbols[0] = WORD_START + symbols[0]
        symbols[-1] += self.model.word_end
        return symbols

    def symbols(self, spelled: str) -> list[str]:
        """What merging starts from: a symbol for each byte or character, less those that are dropped first."""
        symbols = self._marked(spelled)
        return [s for s in symbols if s in self.symbol_ids] if self.model.drop_before_merging else symbols

    def merge(self, symbols: list[str], steps: list[Step] | None = None) -> list[str]:
        if steps is None and len(symbols) > 2 * WINDOW:
            return merge_in_windows(symbols, self._merge_window)
        return merge(symbols, self.ranks, self.joint, self.limit, steps)

    def encode(self, piece: str) -> bytes:
        spelled = self.spell(piece)
        id = self._whole.get(spelled)
        if id is not None and id not in self._never_whole:
            return record(id, width(piece))
        if self._is_plain:
            if self._head_start and len(piece) < min(len(spelled), _HEAD_START_UP_TO):
                tokens = merge(self._head_start.symbols(piece, spelled), self.ranks, self.joint)
            else:
                tokens = self.merge(list(spelled))
            try:
                return b"".join(map(record, map(self.ids.__getitem__, tokens), map(len, tokens)))
            except KeyError:
                pass  # A byte has no slot, which takes the careful way.
        if (id := self.looked_up(spelled)) is not None:
            return record(id, width(piece))
        return self.records(piece, self._runs(self._marked(spelled), self.merge(self.symbols(spelled))))

    def _runs(self, symbols: list[str], tokens: list[str]) -> Iterator[Run]:
        """Lay the tokens back over the starting symbols, some of which may have been dropped."""
        ids, drops = self.symbol_ids, self.model.drop_before_merging
        at = 0
        for token in tokens:
            while drops and symbols[at] not in ids:
                yield None, 1
                at += 1
            start, remaining = at, len(token)
            while remaining:
                if not drops or symbols[at] in ids:
                    remaining -= len(symbols[at])
                at += 1
            if token in ids:
                yield ids[token], at - start
            else:
                yield from ((ids.get(symbol), 1) for symbol in symbols[start:at])
        yield from [(None, 1)] * (len(symbols) - at)

    def entry_symbols(self, entry: str) -> list[str]:
        """The starting symbols of an entry, with the marks that it carries itself."""
        model = self.model
        core = (self._symbol_forms(entry)[-1] if model.continuing else entry) or entry
        ends_word = bool(model.word_end) and core.endswith(model.word_end) and core != model.word_end
        symbols = list(core.removesuffix(model.word_end) if ends_word else core)
        if symbols[0] == WORD_START and len(symbols) > 1:
            symbols[:2] = [WORD_START + symbols[1]]
        if ends_word:
            symbols[-1] += model.word_end
        return symbols

    def making(self, id: int) -> tuple[str, str, int] | None:
        """The two halves and the rank of the merge that makes a token, if one does.

        Wherever a token is made, it is made by the last step of merging its own spelling.
        """
        entry = self.model.entries[id] if id < len(self.model.entries) else ""
        if self.ids.get(entry) != id:
            return None
        symbols, steps = self.entry_symbols(entry), list[Step]()
        if len(self.merge(symbols.copy(), steps)) != 1 or not steps:
            return None
        for at, _ in steps[:-1]:
            symbols[at] += symbols.pop(at + 1)
        return symbols[0], symbols[1], steps[-1][1] - self.model.rank_offset

    @cached_property
    def unmergeable(self) -> frozenset[int]:
        """The entries that merging their own spelling does not reach. Then no merging of any text does."""
        if self.model.unmergeable is not None:
            return self.model.unmergeable
        return frozenset(id for entry, id in self.ids.items() if len(self.merge(self.entry_symbols(entry))) != 1)
