"""What the Train screen shows. A merge has two moments: its pair is found, and then its token is made."""

from dataclasses import dataclass
from itertools import islice
from math import ceil

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment, SegmentLines
from rich.table import Table
from rich.text import Text

from inspector.analysis.learn.places import places_of_id, places_of_pair
from inspector.analysis.learn.train import FIRST_LEARNED_ID, Learned
from inspector.display.cells import Look, View
from inspector.display.learn.charts import pair_chart, pair_chips, progress_line, token_chip
from inspector.display.learn.columns import ColumnChart
from inspector.display.palette import QUIET_INKS, STRONG_INKS, Ink, Palette
from inspector.display.sections import GAP_CELLS, ROOMY_ROWS, Section, Stacked, beside, listing
from inspector.display.spotlight import Spotlight
from inspector.display.text import plural, say
from inspector.engine.tokenizer import Tokenizer

_SENTENCE_ROWS = 2
_SECTIONS_DOWN = 3
_LIST_WIDTH = 36
_LESSON_WIDTH = 46
_THREE_COLUMNS_WIDTH = 114
_LEAST_CHART_ROWS = 5
_CHART_COLUMNS = 7
_RULES = (
    "Start with a token for each of the 256 bytes. A space is drawn as a dot.",
    "Count the pairs of neighbours in each piece that the split cuts. Find the commonest.",
    "Make that pair a new token, and give it the next id. Then count again.",
)
# The rules and their title, if each wraps to its longest.
_RULES_ROWS = 9


@dataclass(frozen=True)
class TrainingFigure:
    learned: Learned
    # The start of the text, or all of it.
    opening: str
    split_name: str
    # Otherwise it shows the pair that is merged next.
    shows_new_token: bool
    look: Look
    height: int
    # A figure in a file has no keys to press.
    names_keys: bool = True

    @property
    def _palette(self) -> Palette:
        return self.look.palette

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = options.max_width
        rows = self.height - _SECTIONS_DOWN - _SENTENCE_ROWS
        if self.height >= ROOMY_ROWS:
            rows -= _SECTIONS_DOWN - 1
        text, text_rows = self._text(width, max(rows // 2, 1))
        yield Stacked([self._headline(), text, self._lists(width, max(rows - text_rows, 2))], self.height)

    # The sentence

    def _headline(self) -> Section:
        count = len(self.learned.merges)
        if self.shows_new_token:
            title = f"Merge {count:,}"
            stage = "the new token"
            sentences = self._about_the_token()
        elif self.learned.candidates:
            title = f"Merge {count + 1:,}"
            stage = "the commonest pair"
            sentences = self._about_the_pair()
        else:
            title = "Done"
            stage = "no pair is left"
            sentences = [say("Each piece of the text is one token.")]
            if self.names_keys:
                sentences.append(say("Tab edits the text.", self._palette.muted))
        for sentence in sentences:
            sentence.no_wrap = True
            sentence.overflow = "ellipsis"
        notes: list[str | Text] = [say(stage, self._palette.warning), f"split: {self.split_name}", "byte-pair encoding"]
        return Section(title, notes, Group(*sentences), self._palette)

    def _about_the_pair(self) -> list[Text]:
        best, *others = self.learned.candidates
        times = plural(best.occurrences, "time")
        why = f" stands together {times}, more often than any other pair."
        if others and others[0].occurrences == best.occurrences:
            why = f" stands together {times}. Of equals, the first in the text wins."
        advice = "Next it becomes one token."
        if self.names_keys:
            advice = "Press → to make it one token."
        if best.occurrences == 1:
            advice = "No pair repeats now, so more merges only learn this text by heart."
        return [pair_chips(best, self._palette, STRONG_INKS) + say(why), say(advice, self._palette.muted)]

    def _about_the_token(self) -> list[Text]:
        merge = self.learned.merges[-1]
        token = token_chip(merge.left + merge.right, self._palette, Ink.STRONG_1)
        id = say(f"id {self._newest_id}", f"bold {self._palette.warning}")
        made = Text.assemble(pair_chips(merge, self._palette), " is now the token ", token, ", with ", id, ".")
        before, after = self.learned.token_counts[-2:]
        gain = f"The text goes from {before:,} tokens to {after:,}."
        if self.names_keys:
            gain += " Press → for the next pair."
        return [made, say(gain, self._palette.muted)]

    @property
    def _newest_id(self) -> int:
        return self.learned.vocabulary_size - 1

    # The text

    def _text(self, width: int, most_rows: int) -> tuple[Section, int]:
        """And its rows. They are those that the bare bytes need, so that nothing moves as the text gets shorter."""
        data = self.opening.encode()
        in_bytes = Tokenizer(self.learned._replace(merges=[]).spec())
        unmerged = Spotlight(in_bytes, data, in_bytes.tokenize(self.opening), {})
        for view in (View.IDS, View.TEXT):
            look = self.look._replace(view=view)
            rows_needed = len(list(islice(unmerged.lines(look, width), most_rows + 1)))
            if rows_needed <= most_rows:
                break
        rows = min(rows_needed, most_rows)

        spotlight = self._spotlight()
        lines = list(islice(spotlight.lines(look, width), rows + 1))
        title = "Tokens"
        notes = progress_line(self.learned).split(" · ")
        if len(lines) > rows or len(data) < self.learned.byte_count:
            title = "The first tokens"
            has_step = self.shows_new_token or self.learned.candidates
            if has_step and not spotlight.stands_out_within(look, width, rows):
                notes.insert(0, "this merge is further on")
        if view is View.IDS:
            notes.append("each over its id")
        body = SegmentLines(Segment.set_shape(lines[:rows], width, rows), new_lines=True)
        return Section(title, notes, body, self._palette), rows

    def _spotlight(self) -> Spotlight:
        data = self.opening.encode()
        tokenizer = Tokenizer(self.learned.spec(longest=len(data)))
        tokens = tokenizer.tokenize(self.opening)
        strong: dict[int, int] = {}
        if self.shows_new_token:
            strong = dict.fromkeys(places_of_id(self._newest_id, tokens), Ink.STRONG_1)
        elif self.learned.candidates:
            for left in places_of_pair(self.learned.candidates[0], tokenizer, self.opening, tokens):
                strong.setdefault(left, Ink.STRONG_1)
                strong[left + 1] = Ink.STRONG_2
        return Spotlight(tokenizer, data, tokens, strong)

    # The lists

    def _lists(self, width: int, rows: int) -> RenderableType:
        sections = [self._vocabulary(rows)]
        if width >= _THREE_COLUMNS_WIDTH:
            sections.append(self._lesson(rows))
        others_width = sum(section.width for section in sections)
        room = width - GAP_CELLS * len(sections)
        pairs_width = room * _LIST_WIDTH // (_LIST_WIDTH + others_width)
        chart = pair_chart(self.learned.candidates[:rows], self._palette, pairs_width, points=not self.shows_new_token)
        return beside(Section("Commonest pairs", ["times"], chart, self._palette, _LIST_WIDTH), *sections)

    def _vocabulary(self, rows: int) -> Section:
        """The learned tokens, and under them the bytes that the text has."""
        palette = self._palette
        # The headers take a row.
        ids = range(self.learned.vocabulary_size - 1, FIRST_LEARNED_ID - 1, -1)[: rows - 1]
        listed = []
        for id in ids:
            merge = self.learned.merges[id - FIRST_LEARNED_ID]
            number = say(id, palette.muted)
            ink = QUIET_INKS[0]
            if self.shows_new_token and id == self._newest_id:
                number = say(f"▶ {id}", f"bold {palette.warning}")
                ink = Ink.STRONG_1
            listed.append([number, token_chip(merge.left + merge.right, palette, ink), pair_chips(merge, palette)])
        for byte in sorted(set(self.opening.encode()), reverse=True)[: rows - 1 - len(listed)]:
            token = token_chip(bytes([byte]), palette, QUIET_INKS[1])
            listed.append([say(byte, palette.muted), token, say("a byte", palette.muted)])
        body = listing([">   id", "token", "made of"], listed, palette)
        return Section("Vocabulary", ["newest first"], body, palette, _LIST_WIDTH)

    def _lesson(self, rows: int) -> Section:
        palette = self._palette
        rule_in_hand = 3 if self.shows_new_token else 2
        rules = Table.grid(padding=(0, 1))
        for number, rule in enumerate(_RULES, 1):
            if number == rule_in_hand:
                rules.add_row(say(f"▶ {number}", f"bold {palette.warning}"), say(rule))
            else:
                rules.add_row(say(f"  {number}", palette.muted), say(rule, palette.muted))
        parts: list[RenderableType] = [rules]
        if rows - _RULES_ROWS >= _LEAST_CHART_ROWS:
            parts += [Text(), Section("The text gets shorter", [], self._curve(rows - _RULES_ROWS), palette)]
        return Section("How training works", [], Group(*parts), palette, _LESSON_WIDTH)

    def _curve(self, rows: int) -> ColumnChart:
        last = len(self.learned.merges)
        stride = max(ceil(last / (_CHART_COLUMNS - 1)), 1)
        stops = [*range(0, last, stride), last]
        counts = [self.learned.token_counts[merges] for merges in stops]
        return ColumnChart("tokens", counts, {"merges": stops}, len(stops) - 1, self._palette, rows)
