"""A scrollbar for the whole text. Beside its track, marks show where disagreements, flags and the limit are."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from rich.segment import Segment
from textual import events
from textual.message import Message

from inspector.analysis.compare.positions import Overview, overview
from inspector.display.faces import Mark
from inspector.text.buffer import Span
from inspector.ui.compare.scene import Scene
from inspector.ui.widgets.lines import Lines

# From a few disagreements to as many as any part of this text has.
_DENSITIES = "·•●"
_MARK_COLUMN = 0


class _Sign(NamedTuple):
    character: str
    colour: str
    # Where a click on it leads.
    offset: int


class Scrollbar(Lines):
    @dataclass
    class Scrolled(Message):
        """The views are to start here."""

        offset: int

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Scrollbar.Scrolled)

    @dataclass
    class MarkClicked(Message):
        offset: int

    def __init__(self) -> None:
        super().__init__()
        self._overview = Overview([], [])
        self._signs: dict[int, _Sign] = {}
        self._text_size = 0
        self._thumb = range(0)
        # While the thumb is held: how many rows from its top.
        self._grip: int | None = None

    def survey(self, scene: Scene) -> None:
        """It goes through every block, so on a long text it is not for every key."""
        self._overview = overview(scene.live, max(self.size.height, 1))

    def update(self, scene: Scene, on_screen: Span | None) -> None:
        """With all of the text on screen, there is no span and nothing to show."""
        self._text_size = len(scene.live.buffer)
        if on_screen is None or not self._text_size:
            self._thumb = range(0)
            self.show([])
            return
        palette = scene.look.palette
        self._thumb = self._thumb_for(on_screen)
        self._signs = self._signs_of(scene)
        thumb = Segment("▐", palette.on_base(palette.muted))
        track = Segment("▕", palette.on_base(palette.rule))
        lines = []
        for row in range(self.size.height):
            mark = Segment(" ", palette.base)
            if sign := self._signs.get(row):
                mark = Segment(sign.character, palette.on_base(sign.colour))
            lines.append([mark, thumb if row in self._thumb else track])
        self.show(lines)

    def _row_of(self, offset: int) -> int:
        height = self.size.height
        return min(offset * height // self._text_size, height - 1)

    def _thumb_for(self, on_screen: Span) -> range:
        """Its length depends only on how much shows, so that it does not pulse as it moves."""
        start, end = on_screen
        height = self.size.height
        length = max(round((end - start) * height / self._text_size), 1)
        lowest = height - length
        first = lowest if end == self._text_size else min(self._row_of(start), lowest)
        return range(first, first + length)

    def _signs_of(self, scene: Scene) -> dict[int, _Sign]:
        """In one row, the limit hides a flag, and a flag hides disagreements."""
        palette = scene.look.palette
        signs = {}
        most = max((cluster.count for cluster in self._overview.disagreements), default=0)
        for row, cluster in enumerate(self._overview.disagreements):
            if cluster.first is not None:
                level = ceil(cluster.count / most * len(_DENSITIES)) - 1
                signs[row] = _Sign(_DENSITIES[level], palette.warning, cluster.first)
        for row, cluster in enumerate(self._overview.flags):
            if cluster.first is not None:
                signs[row] = _Sign(Mark.FLAG.value, palette.bad, cluster.first)
        for overflow in filter(None, scene.overflows):
            start, _ = overflow.span
            signs[self._row_of(start)] = _Sign(Mark.LIMIT.value, palette.bad, start)
        return signs

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if not self._thumb:
            return
        if event.x == _MARK_COLUMN and event.y in self._signs:
            self.post_message(self.MarkClicked(self._signs[event.y].offset))
            return
        self.capture_mouse()
        if event.y in self._thumb:
            self._grip = event.y - self._thumb.start
        else:
            self._grip = len(self._thumb) // 2
            self._move_thumb_to(event.y - self._grip)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._grip is not None:
            self._move_thumb_to(event.y - self._grip)

    def on_mouse_up(self) -> None:
        self._grip = None
        self.release_mouse()

    def _move_thumb_to(self, row: int) -> None:
        height = self.size.height
        if row >= max(height - len(self._thumb), 1):
            offset = self._text_size
        else:
            # The middle of the row, since the views start a little before the offset.
            offset = int((row + 0.5) * self._text_size / height) if row > 0 else 0
        self.post_message(self.Scrolled(offset))
