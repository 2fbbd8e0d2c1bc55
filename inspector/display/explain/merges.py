"""BPE's work on a piece: the pairs, which one wins, and why."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from inspector.analysis.explain.trace import Trace
from inspector.display.escape import label
from inspector.display.explain.drawing import MOST_SYMBOLS_DRAWN, ROWS_SHOWN, AlgorithmInWords, TraceDrawing
from inspector.display.explain.inks import MergeInks
from inspector.display.explain.merge_tree import merge_tree
from inspector.display.palette import Palette
from inspector.display.ranks import priority_name, priority_text
from inspector.display.sections import Section
from inspector.display.text import say, table
from inspector.engine.records import utf8
from inspector.engine.traces import MergeState, MergeTrace

_MOST_SYMBOLS_IN_A_ROW = 80
_SYMBOLS_ON_EACH_SIDE = 8
# What the pointer, the plus and "merge rank 123456" add to the width of a pair.
_CELLS_AROUND_A_PAIR = 24
_WIDEST_PAIR = 30
_NARROWEST_TREE = 16


class MergeDrawing(TraceDrawing):
    def __init__(self, trace: Trace, work: MergeTrace, palette: Palette) -> None:
        super().__init__(trace, palette)
        self._work = work
        self._model = trace.tokenizer.spec.model
        self._inks = MergeInks(work)
        self._best = "highest score" if self._model.scores else "lowest rank"

    @property
    def algorithm(self) -> AlgorithmInWords:
        units = "bytes" if self._model.byte_level else "characters"
        rule = (
            f"A piece starts as its {units}. Training left a list of the pairs that may merge, in the order in which "
            f"it learned them. At each step the two neighbours with the {self._best} become one symbol. "
            "When no two neighbours are in the list, the symbols are the tokens."
        )
        return AlgorithmInWords("Byte-pair encoding", f"the {self._best} merges first", rule)

    def moment(self, moves: int) -> RenderableType:
        state = self._work.state_after(moves)
        inks = self._inks.after(moves)
        symbols = self._chips(state.symbols, inks=inks)
        if winner := state.next_merge:
            symbols = self._around(state.symbols, inks, lit=[winner.at, winner.at + 1])
        return Group(symbols, say(self._why(state)))

    def evidence(self, moves: int) -> list[Section]:
        if len(self._work.symbols) <= 1:
            return []
        state = self._work.state_after(moves)
        pairs: RenderableType = self._pairs(state)
        if not state.ranks:
            pairs = say("None is left.", self._palette.muted)
        width = min(cell_len(label(utf8(self._piece.text))), _WIDEST_PAIR) + _CELLS_AROUND_A_PAIR
        notes = []
        if len(state.ranks) > ROWS_SHOWN:
            notes.append(f"{ROWS_SHOWN} of {len(state.ranks):,}")
        sections = [Section("Pairs of neighbours", notes, pairs, self._palette, width)]
        if self._has_tree:
            tree = self._tree(moves)
            tree_width = max(line.cell_len for line in tree.split())
            sections.append(Section("Tree", [], tree, self._palette, max(tree_width, _NARROWEST_TREE)))
        return sections

    def steps(self, moves: int) -> Section | None:
        if not self._has_tree:
            return None
        rows = []
        for move, made in enumerate(self._work.merges):
            symbols = self._chips(self._work.symbols_after(move + 1), inks=self._inks.after(move + 1))
            rows.append(self._step_row(move, moves, say(self._pair(made.left, made.right)), symbols))
        return self._steps_section("each merge, and what it leaves", rows)

    def whole(self, *, with_tree: bool) -> list[RenderableType]:
        if len(self._work.symbols) <= 1:
            return []
        parts = [self._merge_list()]
        if with_tree and len(self._work.symbols) <= MOST_SYMBOLS_DRAWN:
            parts += [Text(), self._tree(self._work.move_count)]
        return parts

    def in_brief(self, width: int) -> RenderableType:
        return self._merge_list()

    def last_inks(self) -> Sequence[int]:
        return self._inks.after(self._move_count)

    @property
    def _has_tree(self) -> bool:
        return self._move_count > 0 and len(self._work.symbols) <= MOST_SYMBOLS_DRAWN

    def _merge_list(self) -> RenderableType:
        """Every merge at once, and why there are no more."""
        work = self._work
        symbols = work.symbols.copy()
        inks = self._inks.of_leaves.copy()
        rows = [("", "", self._chips(symbols))]
        for made, ink in zip(work.merges, self._inks.of_merges):
            pair = self._pair(made.left, made.right)
            priority = self._priority(made.left, made.right, made.rank)
            symbols[made.at] += symbols.pop(made.at + 1)
            inks[made.at : made.at + 2] = [ink]
            rows.append((pair, priority, self._around(symbols, inks, lit=[made.at])))
        merges = table(["merge", "", "symbols"], rows, self._palette)
        return Group(merges, say(self._why_it_stopped()))

    def _around(self, symbols: list[str], inks: list[int], lit: list[int]) -> Text:
        """Of many symbols, only those near the lit. All, in every row, would grow with the square of the piece."""
        if len(symbols) <= _MOST_SYMBOLS_IN_A_ROW:
            return self._chips(symbols, lit, inks)
        first = max(lit[0] - _SYMBOLS_ON_EACH_SIDE, 0)
        end = lit[-1] + _SYMBOLS_ON_EACH_SIDE + 1
        row = Text(overflow="fold")
        if first > 0:
            row.append("…", self._palette.muted)
        row.append(self._chips(symbols[first:end], [at - first for at in lit], inks[first:end]))
        if end < len(symbols):
            row.append("…", self._palette.muted)
        return row

    def _tree(self, moves: int) -> Text:
        return merge_tree(self._work, moves, self._bytes_of, self._palette)

    def _pairs(self, state: MergeState) -> Table:
        """Each two neighbours with their priority; of many, those around the winner."""
        winner = state.next_merge.at if state.next_merge else None
        first = 0
        if winner is not None and len(state.ranks) > ROWS_SHOWN:
            first = max(min(winner - ROWS_SHOWN // 2, len(state.ranks) - ROWS_SHOWN), 0)
        rows = Table.grid(padding=(0, 1))
        for at, rank in enumerate(state.ranks[first : first + ROWS_SHOWN], first):
            left, right = state.symbols[at : at + 2]
            marker = " "
            style = ""
            if at == winner:
                marker = "▶"
                style = f"bold {self._palette.warning}"
            elif rank is None:
                style = self._palette.muted
            cells = (marker, self._pair(left, right) + " ", self._priority(left, right, rank))
            rows.add_row(*(Text(cell, style, no_wrap=True) for cell in cells))
        return rows

    def _pair(self, left: str, right: str) -> str:
        return f"{label(self._bytes_of(left))} + {label(self._bytes_of(right))}"

    def _priority(self, left: str, right: str, rank: int | None) -> str:
        if rank is None:
            return "no merge"
        id = self._work.id_of(left + right)
        if self._model.scores and id is not None:
            return f"score {priority_text(self._tokenizer, id)}"
        if self._model.scores:
            return f"rank {rank}"
        return f"{priority_name(self._tokenizer)} {rank}"

    def _why(self, state: MergeState) -> str:
        winner = state.next_merge
        if winner is None:
            return self._why_it_stopped()
        pair = self._pair(winner.left, winner.right)
        ranks = [rank for rank in state.ranks if rank is not None]
        if len(ranks) == 1:
            return f"{pair} wins: it is the only pair that has a merge."
        if ranks.count(winner.rank) > 1:
            return f"{pair} wins: it shares the {self._best} with another pair, and the leftmost goes first."
        return f"{pair} wins: it has the {self._best} of the {len(ranks)} pairs that have a merge."

    def _why_it_stopped(self) -> str:
        work = self._work
        symbols = work.symbols_after(work.move_count)
        if not symbols:
            return "Done: no byte of this piece has a slot."
        if len(symbols) == 1:
            return "Done: one symbol is left."
        stopped = "Done: no two neighbours have a merge."
        whole = label(utf8(self._piece.text))
        if work.decided_by_lookup:
            alone = ", ".join(map(str, work.merged_ids))
            lookup = f"whole-piece lookup comes first and finds {whole} as {work.ids[0]}"
            return f"{stopped} Merging alone would give {alone}, but {lookup}."
        if work.unreached_id is not None:
            return f"{stopped} Slot {work.unreached_id} spells {whole}, but the merges stop short of it, so it is dead."
        if None in work.merged_ids:
            return f"{stopped} What has no slot {self._fate_without_slot()}."
        return stopped

    def _fate_without_slot(self) -> str:
        if self._model.byte_fallback:
            return "falls back to bytes"
        if self._model.unknown_id is None:
            return "is dropped"
        return "becomes unknown"
