"""Passing remarks in a corner of the screen. They can quote the user's text, so they are never markup."""

from typing import Any

from textual.app import App

from inspector.display.escape import safe

_WARNING_SECONDS = 12
_ERROR_SECONDS = 8


def tell(app: App[Any], message: str) -> None:
    app.notify(safe(message), markup=False)


def warn(app: App[Any], message: str) -> None:
    app.notify(safe(message), severity="warning", markup=False, timeout=_WARNING_SECONDS)


def complain(app: App[Any], problem: Exception | str) -> None:
    app.notify(safe(str(problem)), severity="error", markup=False, timeout=_ERROR_SECONDS)
