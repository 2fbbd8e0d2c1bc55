"""The bar of screens and toggles at the top, and the bar of keys at the bottom. Everything on them can be clicked."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.dom import DOMNode

from inspector.display.escape import one_line
from inspector.ui.navigation import SCREENS, TEACHING, ScreenName
from inspector.ui.session import Session
from inspector.ui.widgets.lines import Line, Lines

_KEY_NAMES = {
    "ctrl": "^",
    "shift": "⇧",
    "alt": "alt+",
    "left": "←",
    "right": "→",
    "up": "↑",
    "down": "↓",
    "escape": "esc",
    "pagedown": "pgdn",
    "pageup": "pgup",
}
_FUNCTION_KEY = re.compile(r"f\d+")
# Of a long path or repo id, the end says the most.
_LOADING_NAME_CHARACTERS = 20

# The keys that lead to all the others.
_ALWAYS_SHOWN = (Binding("ctrl+p", "app.command_palette", "all actions"), Binding("f1", "app.help", "help"))
_SHOWN_WHEN_WIDE = (Binding("alt+m", "app.choose_screen", "screens"), Binding("ctrl+q", "app.quit", "quit"))
_WIDE_COLUMNS = 104


class BarItem(NamedTuple):
    segments: Line
    action: str = ""

    @property
    def width(self) -> int:
        return Segment.get_line_length(self.segments)


def _name_of(key: str) -> str:
    if _FUNCTION_KEY.fullmatch(key):
        return key.upper()
    return "".join(_KEY_NAMES.get(part, part) for part in key.split("+"))


def key_name(binding: Binding) -> str:
    """Of its first key."""
    key, *_other_keys = binding.key.split(",")
    return binding.key_display or _name_of(key)


def key_names(binding: Binding) -> str:
    return binding.key_display or " ".join(map(_name_of, binding.key.split(",")))


def _width(items: Sequence[BarItem]) -> int:
    return sum(item.width for item in items)


class Bar(Lines):
    def __init__(self, session: Session, owner: DOMNode | None = None) -> None:
        super().__init__()
        self.session = session
        # Whose actions a click runs, if not the screen's.
        self._owner = owner
        self._items: list[BarItem] = []

    def _segment(self, text: str, colour: str, *, bold: bool = False, reverse: bool | None = None) -> Segment:
        style = Style(color=colour, bgcolor=self.session.palette.surface, bold=bold, reverse=reverse)
        return Segment(text, style)

    def _room_between(self, left: Sequence[BarItem], right: Sequence[BarItem]) -> int:
        return self.size.width - _width(left) - _width(right)

    def _show_ends(self, left: Sequence[BarItem], right: Sequence[BarItem]) -> None:
        blanks = " " * self._room_between(left, right)
        gap = BarItem([self._segment(blanks, self.session.palette.text)])
        self._show_items([*left, gap, *right])

    def _show_items(self, items: list[BarItem]) -> None:
        self._items = items
        line: Line = []
        for item in self._items:
            line += item.segments
        self.show([line])

    async def on_click(self, event: events.Click) -> None:
        right_edge = 0
        for item in self._items:
            right_edge += item.width
            if event.x < right_edge:
                if item.action:
                    await self.app.run_action(item.action, self._owner or self.screen)
                return


class TopBar(Bar):
    def update(self, current: ScreenName) -> None:
        """As the terminal narrows the name goes first, then the other screens; the toggles always stay."""
        right = [*self._first_download(), *self._toggles()]
        tight_right = [*self._first_download(), *self._toggles(is_tight=True)]
        name = BarItem([self._segment(" tokview  ", self.session.palette.text, bold=True)])
        is_teaching = current in TEACHING
        names = [each for each in SCREENS if is_teaching or each not in TEACHING[1:]]
        tabs = self._roomy_tabs(names, current)
        tight_tabs = self._tight_tabs(names, current)
        only_tab = self._current_tab(SCREENS[current].title, "app.choose_screen")
        fewest = [only_tab]
        if is_teaching:
            way_out = BarItem([self._segment(" ‹ Screens ", self.session.palette.muted)], "app.choose_screen")
            fewest = [way_out, *self._roomy_tabs(TEACHING, current)]
        widest_first = (
            ([name, *tabs], right),
            (tabs, right),
            (tight_tabs, right),
            (tight_tabs, tight_right),
            ([name, *fewest], right),
            (fewest, right),
            ([only_tab], right),
        )
        for ends in widest_first:
            if self._room_between(*ends) >= 0:
                self._show_ends(*ends)
                return
        self._show_ends([], right)

    def _current_tab(self, title: str, action: str) -> BarItem:
        return BarItem([self._segment(f" {title} ", self.session.palette.accent, bold=True, reverse=True)], action)

    def _other_tab(self, text: str, name: ScreenName) -> BarItem:
        return BarItem([self._segment(text, self.session.palette.muted)], f"app.go('{name}')")

    def _roomy_tabs(self, names: Sequence[ScreenName], current: ScreenName) -> list[BarItem]:
        tabs = []
        for name in names:
            info = SCREENS[name]
            if name is current:
                tabs.append(self._current_tab(info.title, ""))
            else:
                tabs.append(self._other_tab(f" {info.title} ", name))
        return tabs

    def _tight_tabs(self, names: Sequence[ScreenName], current: ScreenName) -> list[BarItem]:
        """Neighbours share the space between them, and the current tab gets both of its own."""
        tabs = []
        previous = None
        for name in names:
            info = SCREENS[name]
            title = info.short_title or info.title
            if name is current:
                tabs.append(self._current_tab(title, ""))
            elif previous is current:
                tabs.append(self._other_tab(title, name))
            else:
                tabs.append(self._other_tab(f" {title}", name))
            previous = name
        return tabs

    def _first_download(self) -> list[BarItem]:
        for name, state in self.session.loading.items():
            short_name = one_line(name)[-_LOADING_NAME_CHARACTERS:]
            return [BarItem([self._segment(f" {short_name} {state} ", self.session.palette.warning)])]
        return []

    def _toggles(self, *, is_tight: bool = False) -> list[BarItem]:
        bos = "on" if self.session.add_special else "off"
        margin = "" if is_tight else " "
        return [
            self._toggle("spec" if is_tight else "specials", self.session.specials, "app.cycle_specials"),
            self._toggle("BOS", bos + margin, "app.toggle_add_special"),
        ]

    def _toggle(self, name: str, value: str, action: str) -> BarItem:
        palette = self.session.palette
        label = self._segment(f" {name}: ", palette.muted)
        return BarItem([label, self._segment(value, palette.text, bold=True)], action)


class KeyBar(Bar):
    def update(self, own: Sequence[Binding]) -> None:
        """The screen's own keys, as many as fit, and then the keys that lead to all the others."""
        left = list(map(self._item, own))
        right = list(map(self._item, _ALWAYS_SHOWN))
        if self.size.width >= _WIDE_COLUMNS:
            right += map(self._item, _SHOWN_WHEN_WIDE)
        while left and self._room_between(left, right) < 0:
            left.pop()
        while len(right) > 1 and self._room_between(left, right) < 0:
            right.pop()
        self._show_ends(left, right)

    def show_only(self, bindings: Sequence[Binding]) -> None:
        self._show_ends([], list(map(self._item, bindings)))

    def _item(self, binding: Binding) -> BarItem:
        palette = self.session.palette
        key = self._segment(f" {key_name(binding)} ", palette.warning, bold=True)
        label = self._segment(f"{binding.description} ", palette.text)
        return BarItem([key, label], binding.action)
