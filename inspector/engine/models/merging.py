"""The BPE model: from a piece to starting symbols, through the merge loop, to ids."""

from collections.abc import Collection, Iterator
from functools import cached_property

from inspector.engine.alphabet import BYTE_COUNT
from inspector.engine.bpe import NO_MERGE, Merge, merge
from inspector.engine.merge_table import WORD_START, MergeTable
from inspector.engine.models.base import PieceEncoder, Run
from inspector.engine.records import record, width
from inspector.engine.spec import Bpe
from inspector.engine.traces import MergeTrace


class BpeEncoder(PieceEncoder[Bpe]):
    def __init__(self, table: MergeTable, limit: int = NO_MERGE) -> None:
        """With a `limit`, it does without the merges from that rank up, and without whole-piece lookup."""
        model = table.model
        super().__init__(model, table)
        self.table = table
        self.limit = limit
        self._is_marked = bool(model.continuing or model.word_end)
        # If so, a piece that spells an entry needs no merging, unless its id is in `_never_whole`.
        self._takes_whole = False
        self._never_whole: frozenset[int] = frozenset()
        if limit == NO_MERGE:
            self._prepare_shortcuts()

    @property
    def _unmergeable(self) -> frozenset[int] | None:
        """What a pack lists, if it is all the entries that merging does not make of a piece that spells them."""
        model = self.model
        # With no list of merges, an entry can hold a character that is dropped before they start.
        may_drop_from_entries = model.drop_before_merging and model.merges is None
        if self._is_marked or may_drop_from_entries:
            return None
        return model.unmergeable

    def _prepare_shortcuts(self) -> None:
        model = self.model
        if model.lookup == "always":
            self._takes_whole = True
        elif self._unmergeable is not None:
            # Merging an entry's own spelling gives that entry, save for the few that a pack lists.
            self._takes_whole = True
            self._never_whole = self._unmergeable

    @cached_property
    def columns(self) -> bytes:
        return self.table.columns

    @cached_property
    def taken_whole(self) -> Collection[str]:
        """Entries that a piece is looked up among. They hold all for which that gives other tokens than merging."""
        model = self.model
        if model.lookup == "never" or self.limit != NO_MERGE:
            return ()
        if model.lookup == "newlines":
            return {entry for entry in self.ids if not entry.strip("\n")}
        if self._unmergeable is None:
            return self.ids
        return {model.entries[id] for id in self._unmergeable}

    @property
    def is_local(self) -> bool:
        return self.model.lookup != "always" and not self._is_marked and not self.model.drop_before_merging

    def keeps_apart(self, left: str, right: str) -> bool:
        # A cut beside a newline could leave a piece of newlines alone, which some models look up whole.
        return super().keeps_apart(left, right) and "\n" not in (left, right)

    def _may_fuse(self, last: str, first: str) -> bool:
        always_falls_back = len(self.byte_ids) == BYTE_COUNT
        return not always_falls_back and super()._may_fuse(last, first)

    def encode(self, piece: str) -> bytes:
        spelled = self.spell(piece)
        table = self.table
        id_of = table.id_finder.get
        if self._takes_whole:
            id = id_of(spelled)
            if id is not None and id not in self._never_whole:
                return record(id, width(piece))
        if table.is_plain_bytes:
            # The usual case, written for speed: a token's width is its length.
            tokens = table.merged(list(spelled), self.limit)
            ids = list(map(id_of, tokens))
            # A byte that has no slot takes the careful way.
            if None not in ids:
                return b"".join(map(record, ids, map(len, tokens)))
        return self._encode_carefully(piece, spelled)

    def _encode_carefully(self, piece: str, spelled: str) -> bytes:
        id = self._looked_up(spelled)
        if id is not None:
            return record(id, width(piece))
        symbols = self._marked_symbols(spelled)
        tokens = self.table.merged(self._without_dropped(symbols), self.limit)
        return self.records(piece, self._runs(symbols, tokens))

    def _looked_up(self, spelled: str) -> int | None:
        """The id of a piece that this tokenizer takes whole, without merging."""
        lookup = self.model.lookup
        if lookup == "never" or self.limit != NO_MERGE:
            return None
        if lookup == "newlines" and spelled.strip("\n"):
            return None
        return self.ids.get(spelled)

    def _marked_symbols(self, spelled: str) -> list[str]:
        """A symbol for each byte or character, with the model's marks on the first and the last."""
        symbols = list(spelled)
        if self.model.continuing:
            symbols[0] = WORD_START + symbols[0]
        symbols[-1] += self.model.word_end
        return symbols

    def _without_dropped(self, symbols: list[str]) -> list[str]:
        """What merging starts from, as a new list."""
        if self.model.drop_before_merging:
            return [symbol for symbol in symbols if symbol in self.table.symbol_ids]
        return symbols.copy()

    def _runs(self, symbols: list[str], tokens: list[str]) -> Iterator[Run]:
        """Lay the tokens back over the starting symbols, some of which may have been dropped."""
        ids = self.table.symbol_ids
        drops = self.model.drop_before_merging
        at = 0
        for token in tokens:
            while drops and symbols[at] not in ids:
                yield None, 1
                at += 1
            start = at
            uncovered = len(token)
            while uncovered:
                # A symbol that was dropped from the middle of a token counts as part of it.
                if not drops or symbols[at] in ids:
                    uncovered -= len(symbols[at])
                at += 1
            if token in ids:
                yield ids[token], at - start
            else:
                for symbol in symbols[start:at]:
                    yield ids.get(symbol), 1
        for _ in symbols[at:]:
            yield None, 1

    def trace(self, piece: str) -> MergeTrace:
        table = self.table
        spelled = self.spell(piece)
        symbols = self._without_dropped(self._marked_symbols(spelled))
        log: list[Merge] = []
        tokens = merge(symbols.copy(), table.ranks, table.joint, self.limit, log)
        # Where words end in a mark, the entry that spells the bare piece is another token.
        stops_short = len(tokens) > 1 and not self.model.word_end
        return MergeTrace(
            ids=self.ids_of(piece),
            symbols=symbols,
            table=table,
            merges=list(map(table.as_shown, log)),
            unreached_id=self.ids.get(spelled) if stops_short else None,
            decided_by_lookup=stops_short and self._looked_up(spelled) is not None,
        )

    def parts_of_entry(self, entry: str) -> list[str | None]:
        return list(self.table.merged(self.table.entry_symbols(entry)))
