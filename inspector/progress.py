"""How long work says how far it is: downloads, audits, counts and all the rest."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, task: str, done: int, total: int | None, /) -> None:
        """`task` is for people, as in "auditing gpt2". `total` is None when it is not known."""


def no_progress(task: str, done: int, total: int | None) -> None:
    """For callers that show none."""
