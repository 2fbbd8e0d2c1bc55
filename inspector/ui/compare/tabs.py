"""The bar over the tokens: where one is in the text, and a tab for each view. It can be clicked."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from inspector.display.cells import View
from inspector.display.escape import one_line
from inspector.ui.compare.scene import Scene
from inspector.ui.widgets.bars import Bar, BarItem
from inspector.ui.widgets.lines import fitted


class Note(NamedTuple):
    text: str
    colour: str
    action: str = ""


class ViewBar(Bar):
    def update(self, scene: Scene, title: str, notes: Sequence[Note], *, is_aligned: bool) -> None:
        """As it narrows, the tabs for costs and the limit go first, and then the notes, from the last."""
        palette = scene.look.palette
        left = [BarItem([Segment(title, palette.on_base(palette.text, bold=True))]), *map(self._note, notes)]
        right = [self._tab(view, f"show_view('{view}')", is_on=view is scene.look.view) for view in View]
        right.append(BarItem([Segment("│", palette.on_base(palette.rule))]))
        right.append(self._tab("aligned", "toggle_aligned", is_on=is_aligned))
        limit = "limit" if scene.limit is None else f"limit {scene.limit:,}"
        extras = [
            self._tab("line costs", "toggle_line_costs", is_on=scene.shows_line_costs),
            self._tab(limit, "ask_for_limit", is_on=scene.limit is not None),
        ]
        if self._room_between(left, right + extras) > 0:
            right += extras
        while len(left) > 1 and self._room_between(left, right) < 0:
            left.pop()
        rule = fitted(" ".ljust(self._room_between(left, right), "─"), self._room_between(left, right))
        self._show_items([*left, BarItem([Segment(rule, palette.on_base(palette.rule))]), *right])

    def _note(self, note: Note) -> BarItem:
        palette = self.session.palette
        dot = Segment(" · ", palette.on_base(palette.muted))
        return BarItem([dot, Segment(one_line(note.text), palette.on_base(note.colour))], note.action)

    def _tab(self, name: str, action: str, *, is_on: bool) -> BarItem:
        palette = self.session.palette
        style = palette.on_base(palette.muted)
        if is_on:
            style = palette.on_base(palette.accent, bold=True) + Style(underline=True)
        space = Segment(" ", palette.base)
        return BarItem([space, Segment(name, style), space], action)
