"""For the keys that step through choices."""

from collections.abc import Sequence
from typing import TypeVar

Choice = TypeVar("Choice")


def next_of(choices: Sequence[Choice], current: Choice) -> Choice:
    """After the last comes the first, as it does after something that is no longer a choice.

    >>> next_of("abc", "a"), next_of("abc", "c"), next_of("abc", "x")
    ('b', 'a', 'a')
    """
    if current not in choices:
        return choices[0]
    return choices[(choices.index(current) + 1) % len(choices)]
