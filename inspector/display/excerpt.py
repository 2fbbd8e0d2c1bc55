"""A short text as one tokenizer cuts it, for the teaching screens."""

from itertools import islice

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment

from inspector.analysis.compare.flags import Flagger
from inspector.display.cells import Annotations, Look, token_cells
from inspector.display.painting import painted_lines
from inspector.display.rows import wrapped
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer

_MAX_ROWS = 60


class Excerpt:
    def __init__(
        self, tokenizer: Tokenizer, text: str, look: Look, specials: Specials = "parse", flagger: Flagger | None = None
    ) -> None:
        self.tokens = tokenizer.tokenize(text, specials=specials)
        flags = []
        if flagger:
            flags = [flag.start for flag in flagger.flags(text, self.tokens.records)]
        self._cells = list(token_cells(tokenizer, self.tokens, text.encode(), look, Annotations(flags=flags)))
        self._look = look

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for row in islice(wrapped(self._cells, options.max_width), _MAX_ROWS):
            for line in painted_lines(row.cells, self._look):
                yield from line
                yield Segment.line()
