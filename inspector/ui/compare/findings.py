"""A survey as a table: a row for each kind and each finding, and a column for each family's cut."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import cycle

from rich.segment import Segment

from inspector.analysis.compare.survey import TOKENS_KEPT, Finding, Group
from inspector.display.cells import Annotations, Look, View, token_cells
from inspector.display.escape import label, one_line
from inspector.display.painting import paint
from inspector.display.palette import Ink
from inspector.display.text import plural
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from inspector.ui.compare.scene import Scene
from inspector.ui.widgets.lines import Line, fitted, fitted_line, ruled

_POINTER_WIDTH = 2
_LEAST_NUMBER_WIDTH = 5
_NARROWEST_LABEL = 13
_WIDEST_LABEL = 30
_NARROWEST_CUT = 7
_WIDEST_CUT = 40
_GAP = "  "
# The label is as wide as this many families' columns, within its bounds.
_LABEL_SHARE = 1.5
_BYTES_IN_A_LABEL = 120


def short_name(group: Group) -> str:
    return group.kind.name.lower()


def rows_of(groups: Sequence[Group]) -> list[Group | Finding]:
    """Each kind, and under it its findings."""
    rows: list[Group | Finding] = []
    for group in groups:
        rows.append(group)
        rows += group.findings
    return rows


def cut_of(finding: Finding, family: int, scene: Scene, width: int) -> Line:
    """One family's tokens in the strong shades, exactly this wide."""
    tokenizer = scene.families[family].tokenizer
    look = scene.look._replace(view=View.TEXT)
    is_whole = finding.counts[family] <= TOKENS_KEPT
    return _cut(tokenizer, finding.data, finding.records[family], look, width, is_whole=is_whole)


@lru_cache(maxsize=2048)
def _cut(tokenizer: Tokenizer, data: bytes, records: bytes, look: Look, width: int, *, is_whole: bool) -> Line:
    tokens = Tokens(records, tokenizer.vocabulary)
    line = paint(token_cells(tokenizer, tokens, data, look, Annotations(_strong_shades)), look.palette)
    if not is_whole:
        line.append(Segment("…", look.palette.base))
    return fitted_line(line, width, look.palette)


def _strong_shades(_index: int) -> Iterator[int]:
    return cycle([Ink.STRONG_1, Ink.STRONG_2])


class FindingsTable:
    def __init__(self, scene: Scene, groups: Sequence[Group], width: int) -> None:
        self._scene = scene
        self._palette = scene.look.palette
        self._width = width
        largest = max((max(group.total_cost, group.occurrences) for group in groups), default=0)
        self._number_width = max(len(f"{largest:,}"), _LEAST_NUMBER_WIDTH)
        families = len(scene.families)
        room = width - _POINTER_WIDTH - len(self._numbers("", ""))
        label_width = int(room * _LABEL_SHARE / (families + _LABEL_SHARE))
        self.label_width = min(max(label_width, _NARROWEST_LABEL), _WIDEST_LABEL)
        room -= self.label_width
        # With the space after it.
        self._cut_width = min(max(room // max(families, 1), _NARROWEST_CUT), _WIDEST_CUT)
        self._families = range(min(families, max(room, 0) // self._cut_width))

    def _numbers(self, cost: str, times: str) -> str:
        return f" {cost:>{self._number_width}} {times:>{self._number_width}}{_GAP}"

    def header(self, title: str) -> Line:
        """A title line, with the names of the columns set in its rule."""
        palette = self._palette
        muted = palette.on_base(palette.muted)
        opening = Segment("─ ", palette.on_base(palette.rule))
        name = Segment(title, palette.on_base(palette.text, bold=True))
        line = ruled([opening, name], [], _POINTER_WIDTH + self.label_width, palette)
        line.append(Segment(self._numbers("cost", "times"), muted))
        for family in self._families:
            family_name = fitted(one_line(self._scene.families[family].name), self._cut_width - 1).rstrip()
            name = Segment(family_name, palette.on_base(palette.text, bold=True))
            if family == self._families[-1]:
                line.append(name)
            else:
                line += ruled([name], [Segment(" ", muted)], self._cut_width, palette)
        hidden = len(self._scene.families) - len(self._families)
        more = [Segment(f" +{hidden}", palette.on_base(palette.warning))] if hidden else []
        return ruled(line, more, self._width, palette)

    def heading(self, group: Group) -> Line:
        """With what each family spends on this kind. The thriftiest stand out."""
        palette = self._palette
        name = group.kind.value if len(group.kind) <= _POINTER_WIDTH + self.label_width else short_name(group)
        numbers = self._numbers(f"{group.total_cost:,}", f"{group.occurrences:,}")
        text = fitted(name, _POINTER_WIDTH + self.label_width) + numbers
        line = [Segment(text, palette.on_base(palette.warning, bold=True))]
        has_room_for_noun = len(plural(max(group.counts), "token")) < self._cut_width
        # A family that loses text is not thrifty.
        costs = self._scene.live.totals.costs
        honest = [count for count, cost in zip(group.counts, costs) if not cost.lost]
        for family in self._families:
            count = group.counts[family]
            spent = plural(count, "token") if has_room_for_noun else f"{count:,}"
            is_fewest = not costs[family].lost and count == min(honest) < max(honest)
            style = palette.on_base(palette.good, bold=True) if is_fewest else palette.on_base(palette.muted)
            line.append(Segment(fitted(spent, self._cut_width - 1) + " ", style))
        return line

    def row(self, finding: Finding, *, is_marked: bool, note: str = "") -> Line:
        """The note stands at the end of the label."""
        palette = self._palette
        style = palette.on_base(palette.accent, bold=True) if is_marked else palette.base
        pointer = "▶ " if is_marked else "  "
        text = label(finding.data[:_BYTES_IN_A_LABEL], self._scene.look.escaped)
        if note:
            note = f" {note}"[: self.label_width * 2 // 3]
        line = [
            Segment(pointer + fitted(text, self.label_width - len(note)), style),
            Segment(note, palette.on_base(palette.warning)),
            Segment(self._numbers(f"{finding.total_cost:,}", f"{len(finding.starts):,}"), style),
        ]
        for family in self._families:
            line += cut_of(finding, family, self._scene, self._cut_width - 1)
            line.append(Segment(" ", palette.base))
        return line
