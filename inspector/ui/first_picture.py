"""The first picture is shown as soon as it is drawn. This uses Textual's private parts, whose version is pinned.

Textual starts inside a batch of updates. It throws away what is drawn during that, and draws it again a frame after it
has dealt with every widget's first resize. A `ToolScreen` is whole the first time, which is about 30 ms sooner.
"""

from typing import Any

from rich.console import RenderableType
from textual.app import App
from textual.screen import Screen


class EagerApp(App[None]):
    _is_starting = True

    def on_ready(self) -> None:
        self._is_starting = False

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        open_batches = self._batch_count
        if self._is_starting:
            self._batch_count = 0
        try:
            super()._display(screen, renderable)
        finally:
            self._batch_count = open_batches
