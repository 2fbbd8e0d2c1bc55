"""The disagreements of a short text, in the room that its tokens leave."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.message import Message
from textual.timer import Timer

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.survey import Finding, Group, Surveyor
from inspector.text.buffer import Span
from inspector.ui.compare.findings import FindingsTable, rows_of, short_name
from inspector.ui.compare.scene import Scene
from inspector.ui.widgets.lines import Line, Lines, title_line

_TITLE = "Disagreements"
# A text that was typed can outgrow the arrangement that it began in.
_MOST_BYTES = 4000
# More than this many are surveyed at a pause, so as not to slow the keys.
_SURVEYED_AT_ONCE = 16
_PAUSE_SECONDS = 0.15


class DisagreementPanel(Lines):
    @dataclass
    class Chosen(Message):
        span: Span

    def __init__(self) -> None:
        super().__init__()
        self._scene: Scene | None = None
        # What was surveyed. An edit puts a new comparison in the place of its block's.
        self._blocks: list[tuple[int, Comparison]] = []
        self._groups: list[Group] = []
        self._timer: Timer | None = None
        # What is on each line under the title.
        self._rows: list[Group | Finding] = []
        self._first = 0

    def update(self, scene: Scene) -> None:
        is_same_scene = scene is self._scene
        self._scene = scene
        if self._timer:
            self._timer.stop()
            self._timer = None
        if len(scene.live.buffer) > _MOST_BYTES:
            self._say(scene, "alt+n lists them")
            return
        blocks = list(scene.live.blocks_from(0))
        if blocks == self._blocks:
            self._draw(scene)
        elif is_same_scene and scene.live.totals.disagreements > _SURVEYED_AT_ONCE:
            self._timer = self.set_timer(_PAUSE_SECONDS, lambda: self._survey(scene, blocks))
        else:
            self._survey(scene, blocks)

    def _survey(self, scene: Scene, blocks: list[tuple[int, Comparison]]) -> None:
        self._timer = None
        surveyor = Surveyor()
        for base, block in blocks:
            surveyor.add(block, base)
        self._blocks = blocks
        self._groups = surveyor.groups()
        self._draw(scene)

    def _say(self, scene: Scene, message: str) -> None:
        palette = scene.look.palette
        self._rows = []
        title = title_line(_TITLE, "", self.size.width, palette, is_active=False)
        self.show([title, [Segment(f"  {message}", palette.on_base(palette.muted))]])

    def _draw(self, scene: Scene) -> None:
        if not self._groups:
            self._say(scene, "None: every family cuts this text in the same places.")
            return
        table = FindingsTable(scene, self._groups, self.size.width)
        room = max(self.size.height - 1, 1)
        self._rows = rows_of(self._groups)
        if len(self._rows) > room:
            self.show(self._without_headings(scene, table, room))
            return
        lines = [table.header(_TITLE)]
        for row in self._rows:
            if isinstance(row, Group):
                lines.append(table.heading(row))
            else:
                lines.append(table.row(row, is_marked=_is_at_cursor(row, scene)))
        self.show(lines)

    def _without_headings(self, scene: Scene, table: FindingsTable, room: int) -> list[Line]:
        """The first row of each kind names it. The rows scroll, to keep the one at the cursor in sight."""
        findings = [row for row in self._rows if isinstance(row, Finding)]
        marked = [index for index, finding in enumerate(findings) if _is_at_cursor(finding, scene)]
        first = 0
        if marked and marked[0] >= room:
            first = min(max(self._first, marked[0] - room + 1), marked[0])
        elif marked:
            first = min(self._first, marked[0])
        self._first = max(min(first, len(findings) - room), 0)
        shown = findings[self._first : self._first + room]
        self._rows = list(shown)

        hidden = len(findings) - len(shown)
        lines = [table.header(_title(hidden, table))]
        notes = {group.kind: f"{short_name(group)} ×{group.occurrences}" for group in self._groups}
        for index, finding in enumerate(shown, self._first):
            lines.append(table.row(finding, is_marked=index in marked, note=notes.pop(finding.kind, "")))
        return lines

    async def on_click(self, event: events.Click) -> None:
        if event.y == 0:
            await self.app.run_action("list_disagreements", self.screen)
        # While a survey is due, the rows are those of the text before the last keys.
        elif event.y <= len(self._rows) and self._scene and not self._timer:
            row = self._rows[event.y - 1]
            finding = row.findings[0] if isinstance(row, Group) else row
            self.post_message(self.Chosen(_span_to_visit(finding, self._scene)))


def _title(hidden: int, table: FindingsTable) -> str:
    if not hidden:
        return _TITLE
    title = f"{_TITLE} · +{hidden} more"
    return title if len(title) <= table.label_width else f"+{hidden} more"


def _is_at_cursor(finding: Finding, scene: Scene) -> bool:
    lit_start, lit_end = scene.lit
    begun = bisect_left(finding.starts, lit_end)
    return begun > 0 and finding.span(begun - 1)[1] > lit_start


def _span_to_visit(finding: Finding, scene: Scene) -> Span:
    """Its first occurrence, and at each further click the next."""
    if not _is_at_cursor(finding, scene):
        return finding.span(0)
    _, lit_end = scene.lit
    return finding.span(bisect_right(finding.starts, lit_end - 1) % len(finding.starts))
