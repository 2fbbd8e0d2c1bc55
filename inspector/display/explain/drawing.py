"""What the drawings of all traces share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.explain.trace import Trace
from inspector.display.escape import label_parts
from inspector.display.palette import TOKEN_COLOURS, Palette
from inspector.display.sections import Section, listing
from inspector.display.text import say

# So that the winner is in sight at 80×24.
ROWS_SHOWN = 14
# A piece that starts as more symbols than this has no tree, and no list of its steps.
MOST_SYMBOLS_DRAWN = 40
_CELLS_BETWEEN_COLUMNS = 2
_NARROWEST_STEPS = 42


class AlgorithmInWords(NamedTuple):
    name: str
    # In a few words for a title, and in full.
    motto: str
    rule: str


def symbol_chip(data: bytes, palette: Palette, ink: int, highlight: int = 0) -> Text:
    """Two lit neighbours take highlights 1 and 2."""
    parts = [(text, palette.style(ink, faint, lit=highlight)) for text, faint in label_parts(data)]
    return Text.assemble(*parts)


class TraceDrawing(ABC):
    """How one kind of model's work on a piece looks. After some moves, all its parts show the move that comes next."""

    def __init__(self, trace: Trace, palette: Palette) -> None:
        self._tokenizer = trace.tokenizer
        self._piece = trace.piece
        self._palette = palette
        self._move_count = trace.work.move_count
        self._bytes_of = trace.tokenizer.vocabulary.bytes_of_symbol

    @property
    @abstractmethod
    def algorithm(self) -> AlgorithmInWords: ...

    @abstractmethod
    def moment(self, moves: int) -> RenderableType:
        """The symbols, and a sentence on what happens to them."""

    def evidence(self, moves: int) -> list[Section]:
        """What the sentence rests on. The first matters most."""
        return []

    def steps(self, moves: int) -> Section | None:
        """A row for each move."""
        return None

    def whole(self, *, with_tree: bool) -> list[RenderableType]:
        """All of the work at once."""
        return []

    def in_brief(self, width: int) -> RenderableType:
        """The one picture that shows best how this kind of model works."""
        return self._untitled(self._move_count)

    def last_inks(self) -> Sequence[int]:
        """The colours that the symbols end with, in turn."""
        return range(TOKEN_COLOURS)

    def _untitled(self, moves: int) -> RenderableType:
        parts = [self.moment(moves)]
        for section in self.evidence(moves):
            parts += [Text(), section.body]
        return Group(*parts)

    def _chips(
        self, symbols: Iterable[str], lit: Sequence[int] = (), inks: Sequence[int] = range(TOKEN_COLOURS)
    ) -> Text:
        chips = []
        for at, symbol in enumerate(symbols):
            highlight = lit.index(at) + 1 if at in lit else 0
            chips.append(symbol_chip(self._bytes_of(symbol), self._palette, inks[at % len(inks)], highlight))
        gap = "│" if self._palette.is_plain else " "
        return Text(gap, overflow="fold").join(chips)

    def _step_row(self, move: int, moves: int, *cells: Text) -> list[Text]:
        """The move in hand is pointed at, and those to come are faint."""
        if move == moves:
            return [say(f"▶ {move + 1:>2}", f"bold {self._palette.warning}"), *cells]
        row = [say(f"  {move + 1:>2}", self._palette.muted), *cells]
        if move > moves:
            return [Text(cell.plain, self._palette.muted) for cell in row]
        return row

    def _steps_section(self, note: str, rows: Sequence[Sequence[Text]]) -> Section:
        columns = list(zip(*rows))
        width = 0
        for column in columns:
            width += max(cell.cell_len for cell in column) + _CELLS_BETWEEN_COLUMNS
        body = listing([""] * len(columns), rows, self._palette)
        return Section("Steps", [note], body, self._palette, max(width, _NARROWEST_STEPS))


class AddedDrawing(TraceDrawing):
    @property
    def algorithm(self) -> AlgorithmInWords:
        rule = "Added tokens, such as those that mark a chat's turns, are cut out first. Each has an id of its own."
        return AlgorithmInWords("Matching whole", "", rule)

    def moment(self, moves: int) -> RenderableType:
        return say("This is an added token. It is matched whole, and is never split or merged.")


class WordListDrawing(TraceDrawing):
    @property
    def algorithm(self) -> AlgorithmInWords:
        return AlgorithmInWords(
            "A word list", "", "Each piece is one token. A piece that is not in the list is unknown."
        )

    def moment(self, moves: int) -> RenderableType:
        return say("This tokenizer is a plain list of words: a piece is looked up whole.")
