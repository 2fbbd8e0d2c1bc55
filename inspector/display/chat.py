"""A rendered conversation: the template's tokens in one colour, the messages' in others."""

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.text import Text

from inspector.analysis.chat.review import Review, would_double_bos
from inspector.analysis.compare.costs import cost_of
from inspector.display.cells import Cell, Look, paint, token_cells
from inspector.display.compare.costs import cost_text
from inspector.display.palette import Ink
from inspector.display.rows import wrapped
from inspector.display.text import heading, say


class ChatReport:
    def __init__(self, review: Review, look: Look) -> None:
        self._review, self._look = review, look

    def _recoloured(self, cell: Cell) -> Cell:
        if self._review.origin(cell.start, cell.end) == "content":
            return cell._replace(disputed=cell.shape.ink != Ink.FLAG)
        if cell.shape.ink in (Ink.SPECIAL, Ink.FLAG):
            return cell
        return cell._replace(shape=cell.shape._replace(ink=Ink.PLAIN))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        review, palette = self._review, self._look.palette
        tokens = review.tokens
        from_content = sum(review.origin(*span) == "content" for span in zip(tokens.starts, tokens.ends))
        split = f"{len(tokens) - from_content:,} from the template, {from_content:,} from content (underlined)"
        cost = cost_of(review.tokenizer, review.rendering.text.encode(), tokens.records)
        yield heading(review.tokenizer.name, palette, f"{cost_text(cost)} · {split}")
        flags = sorted(problem.start for problem in review.problems if problem.end)
        cells = token_cells(
            review.tokenizer, tokens, review.rendering.text.encode(), self._look._replace(bars=True), flags=flags
        )
        for row in wrapped(map(self._recoloured, cells), options.max_width):
            yield from paint(row.cells, palette)
            yield Segment.line()
        yield Text()
        for problem in review.problems:
            yield say(f"⚑ {problem.kind}: ", f"bold {palette.bad}") + say(
                problem.detail.replace("\n", "↵"), f"not bold {palette.text}"
            )
        if not review.problems:
            yield say("✓ No problems found.", palette.good)
        if would_double_bos(review):
            yield say(
                "The template writes BOS itself, so encode it without added specials, or BOS is doubled.", palette.muted
            )
