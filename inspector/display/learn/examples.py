"""A lesson's live example, in each of the ways that a lesson can show it."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.compare.costs import cost_of
from inspector.analysis.compare.flags import Flagger
from inspector.analysis.explain.trace import Explanation, trace_piece
from inspector.analysis.learn.dial import Dial
from inspector.analysis.learn.lessons import Show
from inspector.analysis.learn.train import train, train_on_repeats
from inspector.analysis.learn.units import characters_of, decoding_steps, words_of
from inspector.display.cells import Look, View
from inspector.display.compare.costs import cost_text
from inspector.display.escape import one_line
from inspector.display.excerpt import Excerpt
from inspector.display.explain.stepper import drawing_of
from inspector.display.learn.charts import learned_merges, pair_chart
from inspector.display.palette import TOKEN_COLOURS
from inspector.display.text import bar, chip, chips, grid, heading, plural, table
from inspector.engine.spec import Specials, Split
from inspector.engine.tokenizer import Tokenizer

_LONGEST_TRACED = 60
_MERGES_LEARNED = 8
_PAIRS_SHOWN = 5
_TOKENS_LISTED = 40
_MERGE_COUNTS = (0, 500, 5_000, 50_000)
_BAR_CELLS = 16


class LiveExample(NamedTuple):
    text: str
    cursor: int
    look: Look
    specials: Specials
    width: int

    # With no family

    def pairs(self, splits: tuple[Split, ...]) -> RenderableType:
        learned = train(self.text, splits, merge_count=0)
        chart = pair_chart(learned.candidates[:_PAIRS_SHOWN], self.look.palette, self.width)
        return Group(Excerpt(Tokenizer(learned.spec()), self.text, self.look), Text(), chart)

    def training(self, splits: tuple[Split, ...]) -> RenderableType:
        learned = train_on_repeats(self.text, splits, _MERGES_LEARNED)
        merges = learned_merges(learned, range(len(learned.merges)), self.look.palette)
        return Group(Excerpt(Tokenizer(learned.spec()), self.text, self.look), Text(), merges)

    # In one family

    def in_family(self, show: Show, tokenizer: Tokenizer, flagger: Flagger | None = None) -> RenderableType:
        if show == "units":
            return self._units(tokenizer)
        view = View(show) if show in ("ids", "bytes", "ranks") else View.TEXT
        excerpt = Excerpt(tokenizer, self.text, self.look._replace(view=view), self.specials, flagger)
        cost = cost_of(tokenizer, self.text.encode(), excerpt.tokens.records)
        title = heading(tokenizer.name, self.look.palette, cost_text(cost))
        match show:
            case "rows":
                return Group(title, self._rows(tokenizer))
            case "spellings":
                return Group(title, self._spellings(tokenizer))
            case "decoding":
                return Group(title, self._decoding(tokenizer))
            case "sizes":
                return Group(title, self._sizes(tokenizer))
            case "merges":
                return Group(title, *(self._work_at_cursor(tokenizer) or [excerpt]))
            case _:
                return Group(title, excerpt)

    def _units(self, tokenizer: Tokenizer) -> RenderableType:
        tokens = [token.bytes for token in tokenizer.tokenize(self.text, specials=self.specials)]
        ways = {"character": characters_of(self.text), "word": words_of(self.text), "subword": tokens}
        rows = [(plural(len(units), noun), chips(units, self.look.palette, gap=" ")) for noun, units in ways.items()]
        return grid(rows, self.look.palette)

    def _listed(self, tokenizer: Tokenizer) -> Iterator[tuple[int, Text]]:
        """The first tokens' ids, each with its token in colour."""
        for token in tokenizer.tokenize(self.text, specials=self.specials)[:_TOKENS_LISTED]:
            yield token.id, chip(token.bytes, self.look.palette, token.id % TOKEN_COLOURS)

    def _rows(self, tokenizer: Tokenizer) -> RenderableType:
        size = tokenizer.vocabulary.size
        rows = [(token, str(id), f"→ row {id} of {size:,}") for id, token in self._listed(tokenizer)]
        return table(["token", ">id", "the model fetches"], rows, self.look.palette)

    def _spellings(self, tokenizer: Tokenizer) -> RenderableType:
        spelling = tokenizer.vocabulary.spelling
        rows = [(token, str(id), one_line(spelling(id))) for id, token in self._listed(tokenizer)]
        return table(["token", ">id", "in its files"], rows, self.look.palette)

    def _decoding(self, tokenizer: Tokenizer) -> RenderableType:
        rows = []
        for step in list(decoding_steps(tokenizer, self.text))[:_TOKENS_LISTED]:
            rows.append((str(step.id), step.data.hex(" "), one_line(step.careful), one_line(step.careless)))
        return table([">id", "bytes", "careful", "careless"], rows, self.look.palette)

    def _sizes(self, tokenizer: Tokenizer) -> RenderableType:
        dial = Dial(tokenizer)
        most = max(len(self.text.encode()), 1)
        rows = []
        for merges in sorted({min(count, dial.merge_count) for count in _MERGE_COUNTS}):
            count = len(dial.at(merges).encode(self.text, specials=self.specials))
            picture = bar(count / most, _BAR_CELLS, self.look.palette.accent)
            rows.append((merges, dial.rows(merges), count, picture))
        return table([">merges", ">rows", ">tokens", ""], rows, self.look.palette)

    def _work_at_cursor(self, tokenizer: Tokenizer) -> list[RenderableType]:
        """BPE's merges, WordPiece's first search, or Unigram's best paths."""
        explanation = Explanation(tokenizer, self.text, self.specials)
        if not explanation.pieces:
            return []
        piece = explanation.pieces[explanation.index_at(self.cursor)]
        if piece.added_id is not None or len(piece.text) > _LONGEST_TRACED:
            return []
        trace = trace_piece(tokenizer, piece)
        return [drawing_of(trace, self.look.palette).in_brief(self.width)]
