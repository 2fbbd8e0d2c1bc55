"""How stages hand text to each other."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple, Protocol

from inspector.engine.memo import Memo


class Position(IntEnum):
    """Where a piece of text begins, for the stages that treat beginnings specially."""

    TEXT_START = 1
    # After an added token or a split.
    PIECE_START = 2
    # After a cut, which is no beginning at all.
    MIDDLE = 3


class Rest(NamedTuple):
    """The stages that follow: `run` takes any text, and `cached` takes one at the start of a piece."""

    run: Callable[[str, Position], bytes]
    cached: Memo[bytes]


class Stage(Protocol):
    def run(self, text: str, position: Position, rest: Rest) -> bytes:
        """The records of `text`, which is never empty."""
