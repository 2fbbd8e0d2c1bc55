"""The BPE model: from a piece to starting symbols, through the merge loop, to ids."""

from collections.abc import Iterator

from inspector.engine.bpe import NO_MERGE, Merge, merge
from inspector.engine.head_start import HeadStart
from inspector.engine.merge_table import WORD_START, MergeTable
from inspector.engine.models.base import PieceEncoder, Run
from inspector.engine.records import record, width
from inspector.engine.spec import Bpe
from inspector.engine.traces import MergeTrace

# From this many characters on, windows gain more than a head start does.
_HEAD_START_UP_TO = 150


class BpeEncoder(PieceEncoder[Bpe]):
    def __init__(self, table: MergeTable, limit: int = NO_MERGE) -> None:
        """With a `limit`, it does without the merges from that rank up, and without whole-piece lookup."""
        model = table.model
        super().__init__(model, table)
        self._table = table
        self._limit = limit
        self._is_marked = bool(model.continuing or model.word_end)
        self._is_plain_bytes = model.byte_level and not self._is_marked
        # A piece that spells an entry in `_whole` needs no merging, unless its id is in `_never_whole`.
        self._whole: dict[str, int] = {}
        self._never_whole: frozenset[int] = frozenset()
        self._head_start: HeadStart | None = None
        if limit == NO_MERGE:
            self._prepare_shortcuts()

    def _prepare_shortcuts(self) -> None:
        model = self.model
        if model.lookup == "always":
            self._whole = self.ids
        elif model.unmergeable is not None and not self._is_marked:
            # Merging an entry's own spelling gives that entry, save for the few that a pack lists.
            self._whole = self.ids
            self._never_whole = model.unmergeable
        if model.crossing_merges is not None:
            self._head_start = HeadStart(self._table.ranks, self._table.joint, model.crossing_merges)

    @property
    def is_local(self) -> bool:
        return self.model.lookup != "always" and not self._is_marked and not self.model.drop_before_merging

    def keeps_apart(self, left: str, right: str) -> bool:
        # A cut beside a newline could leave a piece of newlines alone, which some models look up whole.
        return super().keeps_apart(left, right) and "\n" not in (left, right)

    def encode(self, piece: str) -> bytes:
        spelled = self.spell(piece)
        id = self._whole.get(spelled)
        if id is not None and id not in self._never_whole:
            return record(id, width(piece))
        if self._is_plain_bytes:
            # The usual case, written for speed: a token's width is its length.
            table = self._table
            is_ascii = len(piece) == len(spelled)
            if self._head_start and not is_ascii and len(piece) < _HEAD_START_UP_TO:
                tokens = merge(self._head_start.symbols(piece, spelled), table.ranks, table.joint)
            else:
                tokens = table.merged(list(spelled), self._limit)
            try:
                ids = map(self.ids.__getitem__, tokens)
                return b"".join(map(record, ids, map(len, tokens)))
            except KeyError:
                pass  # A byte has no slot, which takes the careful way.
        return self._encode_carefully(piece, spelled)

    def _encode_carefully(self, piece: str, spelled: str) -> bytes:
        id = self._looked_up(spelled)
        if id is not None:
            return record(id, width(piece))
        symbols = self._marked_symbols(spelled)
        tokens = self._table.merged(self._without_dropped(symbols), self._limit)
        return self.records(piece, self._runs(symbols, tokens))

    def _looked_up(self, spelled: str) -> int | None:
        """The id of a piece that this tokenizer takes whole, without merging."""
        lookup = self.model.lookup
        if lookup == "never" or self._limit != NO_MERGE:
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
            return [symbol for symbol in symbols if symbol in self._table.symbol_ids]
        return symbols.copy()

    def _runs(self, symbols: list[str], tokens: list[str]) -> Iterator[Run]:
        """Lay the tokens back over the starting symbols, some of which may have been dropped."""
        ids = self._table.symbol_ids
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
        table = self._table
        spelled = self.spell(piece)
        symbols = self._without_dropped(self._marked_symbols(spelled))
        log: list[Merge] = []
        tokens = merge(symbols.copy(), table.ranks, table.joint, self._limit, log)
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
        return list(self._table.merged(self._table.entry_symbols(entry)))
