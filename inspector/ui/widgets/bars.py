"""The bar of screens and toggles at the top, and the bar of keys at the bottom. Everything on them can be clicked."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding

from inspector.display.escape import one_line
from inspector.ui.navigation import SCREENS
from inspector.ui.session import Session
from inspector.ui.widgets.lines import Line, Lines

_KEY_NAMES = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "esc", "pagedown": "pgdn", "pageup": "pgup"}


class Item(NamedTuple):
    segments: Line
    action: str = ""

    @property
    def width(self) -> int:
        return sum(cell_len(segment.text) for segment in self.segments)


def key_name(binding: Binding) -> str:
    key = binding.key.split(",")[0]
    return (
        binding.key_display or _KEY_NAMES.get(key) or (key.upper() if key[1:].isdigit() else key.replace("ctrl+", "^"))
    )


class Bar(Lines):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._items: list[Item] = []

    def _style(self, colour: str, *, bold: bool = False) -> Style:
        return Style(color=colour, bgcolor=self.session.palette.surface, bold=bold)

    def _fits(self, *items: Item) -> bool:
        return sum(item.width for item in items) <= self.size.width

    def _show_ends(self, left: Sequence[Item], right: Sequence[Item]) -> None:
        gap = " " * (self.size.width - sum(item.width for item in (*left, *right)))
        self._items = [*left, Item([Segment(gap, self._style(self.session.palette.text))]), *right]
        self.show([[segment for item in self._items for segment in item.segments]])

    async def on_click(self, event: events.Click) -> None:
        x = event.x
        for item in self._items:
            if (x := x - item.width) < 0:
                if item.action:
                    await self.app.run_action(item.action, self.screen)
                return


class TopBar(Bar):
    def update(self, current: str) -> None:
        """As the terminal narrows the name goes first, then the other screens; the toggles always stay."""
        session, palette = self.session, self.session.palette

        def toggle(name: str, value: str, action: str) -> Item:
            return Item(
                [
                    Segment(f" {name}: ", self._style(palette.muted)),
                    Segment(value, self._style(palette.text, bold=True)),
                ],
                action,
            )

        def tabs(keys: Sequence[str], *, tight: bool = False) -> list[Item]:
            """In a tight bar neighbours share the space between them, and the current tab gets both of its own."""
            items = []
            for before, key in pairwise(["", *keys]):
                name = SCREENS[key].title.replace("Vocabulary", "Vocab" if tight else "Vocabulary")
                if key == current:
                    segment = Segment(f" {name} ", self._style(palette.accent, bold=True) + Style(reverse=True))
                else:
                    text = f"{' ' * (before != current)}{name}" if tight else f" {name} "
                    segment = Segment(text, self._style(palette.muted))
                items.append(Item([segment], f"app.go('{key}')" if len(keys) > 1 else "app.choose_screen"))
            return items

        toggles = [
            toggle("specials", session.specials, "app.cycle_specials"),
            toggle("BOS", "on " if session.add_special else "off ", "app.flip('add_special')"),
        ]
        loading = (f" {one_line(name)[-20:]} {state} " for name, state in session.loading.items())
        toggles[:0] = [Item([Segment(text, self._style(palette.warning))]) for text in loading][:1]
        name = Item([Segment(" tokview  ", self._style(palette.text, bold=True))])
        roomy, alone = tabs(list(SCREENS)), tabs([current])
        choices = ([name, *roomy], roomy, tabs(list(SCREENS), tight=True), [name, *alone], alone)
        self._show_ends(next((items for items in choices if self._fits(*items, *toggles)), []), toggles)


class KeyBar(Bar):
    def update(self, own: Sequence[Binding], always: Sequence[Binding]) -> None:
        """The screen's own keys, as many as fit, and then the keys that lead to all the others."""
        palette = self.session.palette

        def item(binding: Binding) -> Item:
            key = Segment(f" {key_name(binding)} ", self._style(palette.warning, bold=True))
            return Item([key, Segment(f"{binding.description} ", self._style(palette.text))], binding.action)

        left, right = list(map(item, own)), list(map(item, always))
        while not self._fits(*left, *right) and len(left + right) > 1:
            left, right = (left[:-1], right) if left else (left, right[1:])
        self._show_ends(left, right)
