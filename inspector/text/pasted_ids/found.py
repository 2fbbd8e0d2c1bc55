"""A list that was found in a paste, and what its name says that it is."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

# PyTorch's loss skips a label with this value, so training data is full of it.
IGNORE_INDEX = -100
UNNAMED = "unnamed"
# Numbers that could be ids, but are seldom so beside a real list. They get these names, so that a note can name them.
LOG_TAGS = "log_tags"
TUPLES = "tuples"
LOOSE_NUMBERS = "loose_numbers"
DOUBTFUL = (LOG_TAGS, TUPLES, LOOSE_NUMBERS)


class Role(Enum):
    IDS = auto()
    LABELS = auto()
    ATTENTION_MASK = auto()
    # 1 for each token that is trained on.
    LOSS_MASK = auto()
    SOMETHING_ELSE = auto()
    UNKNOWN = auto()


class LoggedPiece(NamedTuple):
    """A token as a log writes it: its text or its exact bytes, and perhaps its id."""

    written: str | bytes
    id: int | None = None


class FoundList(NamedTuple):
    name: str
    # Empty if the log gives only pieces.
    numbers: list[int]
    # Empty if it gives only numbers.
    pieces: list[LoggedPiece]
    # Why it cannot be read, if it cannot.
    flaw: str = ""
    # One of its brackets is missing.
    is_cut_short: bool = False

    @property
    def length(self) -> int:
        return len(self.numbers or self.pieces)


# The first that is found in a name decides. The words of a name are joined by underscores.
_ROLES = {
    r"(attention|attn)_masks?$|^masks?$": Role.ATTENTION_MASK,
    r"(assistant|assistant_tokens|completion|loss)_masks?$": Role.LOSS_MASK,
    r"(^|_)(stop|eos|bos|pad|bad|suppress|allowed|special|top|num)_": Role.SOMETHING_ELSE,
    r"(type|position|word|sequence|seq|segment|device|gpu|block|request|image)_ids$": Role.SOMETHING_ELSE,
    r"(^|_)(masks?|shape|sizes?|bytes|stop|lengths?|lens|offsets?|mapping)$": Role.SOMETHING_ELSE,
    r"(^|_)labels?(_|$)|(^|_)targets?$": Role.LABELS,
    r"(ids|tokens|pieces)$|^context$": Role.IDS,
}


@lru_cache(maxsize=1024)
def role_of(name: str) -> Role:
    """
    >>> role_of("prompt token ids").name, role_of("stop_token_ids").name
    ('IDS', 'SOMETHING_ELSE')
    """
    if name in DOUBTFUL:
        return Role.SOMETHING_ELSE
    joined = name.lower().replace(" ", "_")
    for pattern, role in _ROLES.items():
        if re.search(pattern, joined):
            return role
    return Role.UNKNOWN
