"""A rendered conversation: the template's tokens in one colour, the messages' in others."""

from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.text import Text

from inspector.analysis.chat.render import Origin
from inspector.analysis.chat.review import Review
from inspector.analysis.compare.costs import cost_of
from inspector.display.cells import Annotations, Cell, Look, token_cells
from inspector.display.compare.costs import cost_text
from inspector.display.painting import paint
from inspector.display.palette import Ink
from inspector.display.rows import wrapped
from inspector.display.text import heading, say

_BOS_ADVICE = "The template writes BOS itself, so encode it without added specials, or BOS is doubled."


class ChatReport:
    def __init__(self, review: Review, look: Look) -> None:
        self._review = review
        # The template's tokens all have one colour, so only bars can tell them apart.
        self._look = look._replace(bars=True)
        self._data = review.rendering.text.encode()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        review = self._review
        yield self._heading()
        flags = sorted(problem.start for problem in review.problems if problem.end)
        cells = token_cells(review.tokenizer, review.tokens, self._data, self._look, Annotations(flags=flags))
        for row in wrapped(map(self._recoloured, cells), options.max_width):
            yield from paint(row.cells, self._look.palette)
            yield Segment.line()
        yield Text()
        yield from self._verdicts()

    def _heading(self) -> Text:
        review = self._review
        from_content = review.content_token_count
        from_template = len(review.tokens) - from_content
        origins = f"{from_template:,} from the template, {from_content:,} from content (underlined)"
        cost = cost_of(review.tokenizer, self._data, review.tokens.records)
        return heading(review.tokenizer.name, self._look.palette, f"{cost_text(cost)} · {origins}")

    def _recoloured(self, cell: Cell) -> Cell:
        ink = cell.face.ink
        if ink == Ink.FLAG:
            return cell
        if self._review.rendering.origin(cell.start, cell.end) is Origin.CONTENT:
            return cell._replace(underlined=True)
        if ink == Ink.SPECIAL:
            return cell
        return cell._replace(face=cell.face._replace(ink=Ink.PLAIN))

    def _verdicts(self) -> Iterator[Text]:
        palette = self._look.palette
        for problem in self._review.problems:
            kind = say(f"⚑ {problem.kind}: ", f"bold {palette.bad}")
            detail = say(problem.detail.replace("\n", "↵"), f"not bold {palette.text}")
            yield kind + detail
        if not self._review.problems:
            yield say("✓ No problems found.", palette.good)
        if self._review.would_double_bos:
            yield say(_BOS_ADVICE, palette.muted)
