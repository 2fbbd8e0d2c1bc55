"""Help and the command palette, both made from the key bindings."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.dom import DOMNode

from inspector.ui.navigation import SCREENS
from inspector.ui.screen import ToolScreen
from inspector.ui.widgets.bars import key_name
from inspector.ui.widgets.editor import Editor

_WITHOUT_KEYS = {
    "Switch between the dark and light themes": "app.toggle_dark",
    "Show everything but ASCII as escapes, or stop": "app.toggle_escaped",
    "Draw bars between tokens, or stop": "app.toggle_bars",
}


def _named_bindings(owner: DOMNode | type[DOMNode]) -> list[Binding]:
    return [binding for binding in owner.BINDINGS if isinstance(binding, Binding) and binding.tooltip]


def _shared_bindings(screen: ToolScreen) -> list[Binding]:
    """Those of every screen, but for any that this one has its own words for."""
    own_actions = {binding.action for binding in _named_bindings(screen)}
    others = [binding for binding in _named_bindings(ToolScreen) if binding.action not in own_actions]
    return [binding for binding in others if screen.check_action(binding.action, ())]


def key_sections(app: App[Any], screen: ToolScreen) -> dict[str, list[Binding]]:
    return {
        SCREENS[screen.NAME].title: _named_bindings(screen),
        "Everywhere": _shared_bindings(screen) + _named_bindings(app),
        "Editing": _named_bindings(Editor),
    }


def palette_commands(app: App[Any], screen: ToolScreen) -> Iterator[SystemCommand]:
    for title, action in (_WITHOUT_KEYS | screen.PALETTE_ACTIONS).items():
        yield SystemCommand(title, "", partial(app.run_action, action, screen))
    # A screen may repeat a binding of the app's, to have it in its key bar.
    by_title = {}
    owners: dict[DOMNode, list[Binding]] = {
        screen: _named_bindings(screen) + _shared_bindings(screen),
        app: _named_bindings(app),
    }
    for editor in screen.query(Editor):
        owners[editor] = _named_bindings(editor)
    for owner, bindings in owners.items():
        for binding in bindings:
            run = partial(app.run_action, binding.action, owner)
            by_title[binding.tooltip] = SystemCommand(binding.tooltip, key_name(binding), run)
    yield from by_title.values()
