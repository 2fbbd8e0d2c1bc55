"""The bar over the tokens: where one is in the text, and a tab for each view. It can be clicked."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from inspector.display.cells import View
from inspector.display.escape import one_line
from inspector.ui.compare.scene import Scene
from inspector.ui.widgets.bars import Bar, BarItem
from inspector.ui.widgets.lines import fitted

# It depends on the width alone, so that the tabs stay put as the notes change.
_WIDTH_FOR_ALL_TABS = 110


class Note(NamedTuple):
    text: str
    colour: str
    action: str = ""
    # For a narrow bar, if there is a shorter way to say it.
    short_text: str = ""


class ViewBar(Bar):
    def update(self, scene: Scene, title: str, notes: Sequence[Note], *, is_aligned: bool) -> None:
        """If the notes do not fit they are shortened, and then the longest are left out."""
        palette = scene.look.palette
        tabs = self._tabs(scene, is_aligned=is_aligned)
        heading = BarItem([Segment(title, palette.on_base(palette.text, bold=True))])
        left = [heading, *map(self._note, notes)]
        if self._room_between(left, tabs) < 0:
            short_notes = [note._replace(text=note.short_text or note.text) for note in notes]
            left = [heading, *map(self._note, short_notes)]
        while left and self._room_between(left, tabs) < 0:
            left.remove(max(left[1:], key=attrgetter("width"), default=heading))
        room = self._room_between(left, tabs)
        rule = Segment(fitted(" ".ljust(room, "─"), room), palette.on_base(palette.rule))
        self._show_items([*left, BarItem([rule]), *tabs])

    def _tabs(self, scene: Scene, *, is_aligned: bool) -> list[BarItem]:
        palette = scene.look.palette
        tabs = [self._tab(view, f"show_view('{view}')", is_on=view is scene.look.view) for view in View]
        tabs.append(BarItem([Segment("│", palette.on_base(palette.rule))]))
        tabs.append(self._tab("aligned", "toggle_aligned", is_on=is_aligned))
        if self.size.width >= _WIDTH_FOR_ALL_TABS:
            limit = "limit" if scene.limit is None else f"limit {scene.limit:,}"
            tabs.append(self._tab("line costs", "toggle_line_costs", is_on=scene.shows_line_costs))
            tabs.append(self._tab(limit, "ask_for_limit", is_on=scene.limit is not None))
        return tabs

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
