"""What the drawings of all traces share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from rich.console import RenderableType
from rich.text import Text

from inspector.analysis.explain.trace import Trace
from inspector.display.palette import Palette
from inspector.display.text import chips, say

ROWS_SHOWN = 24


class TraceDrawing(ABC):
    """How one kind of model's work on a piece looks."""

    def __init__(self, trace: Trace, palette: Palette) -> None:
        self._tokenizer = trace.tokenizer
        self._piece = trace.piece
        self._palette = palette
        self._move_count = trace.work.move_count
        self._bytes_of = trace.tokenizer.vocabulary.bytes_of_symbol

    @abstractmethod
    def after(self, moves: int, width: int) -> RenderableType:
        """One position of the stepper."""

    def whole(self, *, with_tree: bool) -> list[RenderableType]:
        """All of the work at once."""
        return []

    def in_brief(self, width: int) -> RenderableType:
        """The one picture that shows best how this kind of model works."""
        return self.after(self._move_count, width)

    def _chips(self, symbols: Iterable[str], lit: Sequence[int] = ()) -> Text:
        return chips(map(self._bytes_of, symbols), self._palette, lit=lit, gap=" ")


class AddedDrawing(TraceDrawing):
    def after(self, moves: int, width: int) -> RenderableType:
        return say("This is an added token. It is matched whole, and the model never sees it.")


class WordListDrawing(TraceDrawing):
    def after(self, moves: int, width: int) -> RenderableType:
        return say("This model is a plain list of words: a piece is looked up whole.")
