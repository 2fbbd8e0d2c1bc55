"""A conversation as each family renders it: what is trained on in colour and in brackets, and the rest dimmed."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import groupby, zip_longest
from math import ceil
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment
from rich.text import Text

from inspector.analysis.chat.render import Origin
from inspector.analysis.chat.review import Review
from inspector.analysis.compare.costs import Cost, cost_of
from inspector.display.cells import Annotations, Cell, Look, token_cells
from inspector.display.compare.costs import brief_cost, cost_text
from inspector.display.faces import plain_face
from inspector.display.id_table import id_table
from inspector.display.painting import paint
from inspector.display.palette import UNKNOWN_INKS, Ink, Palette
from inspector.display.rows import wrapped
from inspector.display.text import heading, plural, say, table

_BOS_ADVICE = "The template writes BOS itself, so encode it without added specials, or BOS is doubled."
_LEGEND = "⟦trained⟧ · content is underlined"
_TRAINED_FROM = plain_face("⟦", Ink.PLAIN)
_TRAINED_TO = plain_face("⟧", Ink.PLAIN)
_NEVER_DIMMED = (Ink.FLAG, Ink.LIMIT, Ink.DROPPED, *UNKNOWN_INKS)
_NARROWEST_COLUMN = 38
_COLUMN_GAP = 2
# With less room than this, the overview leaves out what the other columns imply.
_WIDTH_FOR_ALL_COLUMNS = 64


class Obstacle(StrEnum):
    """In the overview's column for the template."""

    MISSING = "none"
    ON_ITS_WAY = "fetching"
    FAILING = "fails"


class Unreviewed(NamedTuple):
    """A family that has no review, or none yet."""

    name: str
    obstacle: Obstacle
    reason: str

    @property
    def is_waiting(self) -> bool:
        return self.obstacle is Obstacle.ON_ITS_WAY


ChatOutcome = Review | Unreviewed


def _cost(review: Review) -> Cost:
    return cost_of(review.tokenizer, review.rendering.text.encode(), review.tokens.records)


def _trained_text(review: Review) -> str:
    if review.trained_count is None:
        return "trained tokens unknown"
    return f"{review.trained_count:,} of {len(review.tokens):,} trained"


def _origins_text(review: Review) -> str:
    from_template = len(review.tokens) - review.content_token_count
    return f"{from_template:,} from the template, {review.content_token_count:,} from content"


class ChatTokens:
    def __init__(self, review: Review, look: Look) -> None:
        self._review = review
        # The dimmed tokens all have one colour, so only bars can tell them apart.
        self._look = look._replace(bars=True)
        spans = zip(review.tokens.starts, review.tokens.ends)
        self._trained_spans = {span for span, is_trained in zip(spans, review.trained or ()) if is_trained}

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        review = self._review
        flags = sorted(problem.start for problem in review.problems if problem.end)
        data = review.rendering.text.encode()
        cells = token_cells(review.tokenizer, review.tokens, data, self._look, Annotations(flags=flags))
        for row in wrapped(self._marked(cells), options.max_width):
            yield from paint(row.cells, self._look.palette)
            yield Segment.line()

    def _is_trained(self, cell: Cell) -> bool:
        return (cell.start, cell.end) in self._trained_spans

    def _is_content(self, cell: Cell) -> bool:
        return cell.face.ink != Ink.FLAG and self._review.rendering.origin(cell.start, cell.end) is Origin.CONTENT

    def _marked(self, cells: Iterable[Cell]) -> Iterator[Cell]:
        underlined = (cell._replace(underlined=self._is_content(cell)) for cell in cells)
        for is_trained, run in groupby(underlined, self._is_trained):
            if is_trained:
                yield from _bracketed(list(run))
            else:
                yield from map(_dimmed, run)


def _dimmed(cell: Cell) -> Cell:
    """The template's own tokens are the faintest."""
    face = cell.face
    if face.ink in _NEVER_DIMMED:
        return cell
    if not cell.underlined:
        face = face._replace(parts=tuple(part._replace(faint=True) for part in face.parts))
    return cell._replace(face=face._replace(ink=Ink.PLAIN))


def _bracketed(cells: list[Cell]) -> list[Cell]:
    *others, last = cells
    start = cells[0].start
    opening = Cell(_TRAINED_FROM, start, start, start)
    # The bracket stands for the last token's bar, and comes before its line break.
    face = last.face
    closing = Cell(_TRAINED_TO._replace(ends_row=face.ends_row), last.end, last.end, last.end)
    face = face._replace(ends_row=False, gap="", width=face.width - len(face.gap))
    return [opening, *others, last._replace(face=face), closing]


def _problems(review: Review, palette: Palette) -> Iterator[Text]:
    for problem in review.problems:
        kind = say(f"⚑ {problem.kind}: ", f"bold {palette.bad}")
        yield kind + say(problem.detail.replace("\n", "↵"), f"not bold {palette.text}")


def _checked(reviews: Iterable[Review]) -> str:
    """The checks that all of these went through."""
    first, *others = reviews
    kinds = list(first.checked)
    for review in others:
        kinds = [kind for kind in kinds if kind in review.checked]
    return f"Checked for: {', '.join(kinds)}."


def _sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].removesuffix('.')}."


def _remarks(review: Review) -> Iterator[str]:
    if review.trained is None:
        yield _sentence(review.trained_reason)
    yield from review.notes
    if review.would_double_bos:
        yield _BOS_ADVICE


def chat_report(review: Review, look: Look) -> RenderableType:
    """One family, for the command."""
    palette = look.palette
    details = f"{cost_text(_cost(review))} · {_origins_text(review)} (underlined) · {_trained_text(review)}"
    if review.trained_count:
        details += " ⟦in brackets⟧"
    lines = list(_problems(review, palette))
    if not review.problems:
        lines.append(say("✓ No problems found. ", palette.good) + say(_checked([review]), palette.muted))
    if review.trained_count:
        lines.append(say(f"Trained tokens are {review.trained_reason}.", palette.muted))
    lines += [say(remark, palette.muted) for remark in _remarks(review)]
    return Group(heading(review.tokenizer.name, palette, details), ChatTokens(review, look), Text(), *lines)


def chat_ids(review: Review, palette: Palette) -> RenderableType:
    def note_at(index: int) -> str:
        origin = review.rendering.origin(review.tokens.starts[index], review.tokens.ends[index])
        is_trained = review.trained is not None and review.trained[index]
        return f"{origin}, trained" if is_trained else origin

    return id_table(f"{review.tokenizer.name}, id by id", review.tokenizer, review.tokens.ids, note_at, palette)


class ChatBoard:
    """An overview of the families, and under it a pane for each: side by side, as many as there is room for."""

    def __init__(self, outcomes: Sequence[ChatOutcome], look: Look, first: int = 0) -> None:
        self._outcomes = outcomes
        self._look = look
        self._palette = look.palette
        self._first = first

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        palette = self._palette
        yield _title("Overhead", _LEGEND, options.max_width, palette)
        yield self._overview(options.max_width)
        # Those with something to show come first.
        in_turn = [*self._outcomes[self._first :], *self._outcomes[: self._first]]
        in_turn.sort(key=lambda outcome: isinstance(outcome, Unreviewed))
        columns = _column_count(len(in_turn), options.max_width)
        width = (options.max_width + _COLUMN_GAP) // columns - _COLUMN_GAP
        pane_options = options.update(width=width, height=None)
        for start in range(0, len(in_turn), columns):
            yield Text()
            panes = [self._pane(outcome, width) for outcome in in_turn[start : start + columns]]
            yield from _side_by_side([console.render_lines(pane, pane_options) for pane in panes], width)
        clean = [outcome for outcome in self._outcomes if isinstance(outcome, Review) and not outcome.problems]
        if clean:
            yield Text()
            yield say(_checked(clean), palette.muted)

    def _overview(self, width: int) -> RenderableType:
        headers = ["family", ">tokens", ">template", ">content", ">overhead", ">trained", ""]
        rows = [self._overview_row(outcome) for outcome in self._outcomes]
        if width < _WIDTH_FOR_ALL_COLUMNS:
            left_out = headers.index(">content")
            del headers[left_out]
            for row in rows:
                del row[left_out]
        return table(headers, rows, self._palette)

    def _overview_row(self, outcome: ChatOutcome) -> list[object]:
        palette = self._palette
        if isinstance(outcome, Unreviewed):
            return [say(outcome.name, palette.muted), "", say(outcome.obstacle, palette.warning), "", "", "", ""]
        total = len(outcome.tokens)
        from_content = outcome.content_token_count
        from_template = total - from_content
        verdict = say("✓", palette.good)
        if outcome.problems:
            verdict = say(f"⚑{len(outcome.problems)}", f"bold {palette.bad}")
        return [
            say(outcome.tokenizer.name, "bold"),
            brief_cost(_cost(outcome)),
            from_template,
            from_content,
            f"{from_template / max(total, 1):.0%}",
            "?" if outcome.trained_count is None else outcome.trained_count,
            verdict,
        ]

    def _pane(self, outcome: ChatOutcome, width: int) -> RenderableType:
        palette = self._palette
        if isinstance(outcome, Unreviewed):
            colour = palette.muted if outcome.is_waiting else palette.warning
            return Group(_title(outcome.name, "", width, palette), say(_sentence(outcome.reason), colour))
        lines: list[RenderableType] = [_title(outcome.tokenizer.name, _trained_text(outcome), width, palette)]
        lines.append(ChatTokens(outcome, self._look))
        if outcome.problems:
            lines += _problems(outcome, palette)
        else:
            lines.append(say(f"✓ No problems found in {plural(len(outcome.checked), 'check')}.", palette.good))
        if outcome.template_note:
            lines.append(say(_sentence(outcome.template_note), palette.warning))
        lines += [say(remark, palette.muted) for remark in _remarks(outcome)]
        return Group(*lines)


def _column_count(panes: int, width: int) -> int:
    """Rows are evenly filled: four panes stand two and two, not three and one."""
    most = max((width + _COLUMN_GAP) // (_NARROWEST_COLUMN + _COLUMN_GAP), 1)
    rows = ceil(panes / most)
    return ceil(panes / rows)


def _title(name: str, detail: str, width: int, palette: Palette) -> Text:
    title = Text.assemble(("─ ", palette.rule), heading(name, palette, detail), " ")
    title.truncate(width, overflow="ellipsis")
    title.append("─" * (width - title.cell_len), palette.rule)
    return title


def _side_by_side(panes: Sequence[list[list[Segment]]], width: int) -> Iterator[Segment]:
    for lines in zip_longest(*panes):
        for column, line in enumerate(lines):
            if column:
                yield Segment(" " * _COLUMN_GAP)
            yield from line or [Segment(" " * width)]
        yield Segment.line()
