"""How a download says how far it is."""

from collections.abc import Callable

# Called with a file's name, the bytes so far, and its size if known.
Progress = Callable[[str, int, int | None], None]


def no_progress(name: str, done: int, total: int | None) -> None:
    """For callers that show none."""
