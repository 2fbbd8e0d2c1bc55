"""How the app meets errors.

With `driver.py`, `keyboard.py` and `first_picture.py`, this holds our use of Textual's private parts.
"""

import sys
import traceback
from typing import Any

from rich.console import RenderableType
from rich.text import Text
from textual.app import App
from textual.driver import Driver
from textual.worker import WorkerFailed

from inspector.display.escape import safe
from inspector.errors import TokviewError
from inspector.ui.notices import complain


class SturdyApp(App[None]):
    """Bad input becomes a notice. Any other error ends the app, and is printed with its traceback."""

    has_failed = False

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from inspector.ui.driver import TerminalDriver

        return TerminalDriver

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        try:
            return await super().run_action(*arguments, **options)
        except TokviewError as error:
            complain(self, error)
            return True

    def _handle_exception(self, error: Exception) -> None:
        if isinstance(error, WorkerFailed) and isinstance(error.error, Exception):
            error = error.error
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Textual's own traceback shows every local variable, and so would put the user's text into a bug report."""
        lines = traceback.format_exception(self._exception)
        self.panic(Text(safe("".join(lines))))

    def panic(self, *renderables: RenderableType) -> None:
        """Textual prints these once it has put the terminal back."""
        self.has_failed = True
        super().panic(*renderables)
