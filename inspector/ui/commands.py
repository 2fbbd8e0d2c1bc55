"""Help and the command palette, both made from the key bindings."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from textual.app import SystemCommand
from textual.binding import Binding
from textual.dom import DOMNode

from inspector.ui.compare.share import CHOICES
from inspector.ui.navigation import SCREENS
from inspector.ui.widgets.bars import key_name
from inspector.ui.widgets.editor import Editor

if TYPE_CHECKING:
    from inspector.ui.app import Tokview

_WITHOUT_KEYS = {
    "Switch between the dark and light themes": "app.flip('is_dark')",
    "Show everything but ASCII as escapes, or stop": "app.flip('escaped')",
    "Draw bars between tokens, or stop": "app.flip('bars')",
}


def _named_bindings(owner: DOMNode | type[DOMNode]) -> list[Binding]:
    return [binding for binding in owner.BINDINGS if isinstance(binding, Binding) and binding.tooltip]


def key_sections(app: Tokview) -> dict[str, list[Binding]]:
    owners: dict[str, type[DOMNode]] = {
        SCREENS[app.current_mode].title: type(app.tools[app.current_mode]),
        "Everywhere": type(app),
        "Editing": Editor,
    }
    return {title: _named_bindings(owner) for title, owner in owners.items()}


def palette_commands(app: Tokview) -> Iterator[SystemCommand]:
    screen = app.tools[app.current_mode]
    sharing = {title: f"share('{choice}')" for choice, title in CHOICES.items() if screen.NAME == "compare"}
    for title, action in (_WITHOUT_KEYS | sharing).items():
        yield SystemCommand(title, "", partial(app.run_action, action, screen))
    owners: list[DOMNode] = [app, screen, *screen.query(Editor)]
    by_title = {binding.tooltip: (binding, owner) for owner in owners for binding in _named_bindings(owner)}
    for binding, owner in by_title.values():
        yield SystemCommand(binding.tooltip, key_name(binding), partial(app.run_action, binding.action, owner))
