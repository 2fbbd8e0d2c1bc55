"""An estimate of Claude's token count, from the optional `ctok` package. It gives no ids and no spans."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from inspector.analysis.compare.costs import Cost
from inspector.errors import TokviewError


class Generation(NamedTuple):
    """The models that count a text alike."""

    label: str
    first_version: tuple[int, int]
    # What ctok calls it.
    ctok_version: str


# The current one comes first.
_GENERATIONS = (
    Generation("claude 4.7 and later (unofficial estimate)", (4, 7), "4.8"),
    Generation("claude 3 to 4.6 (unofficial estimate)", (3, 0), "3.0"),
)
_LINE = "(?:-(?:opus|sonnet|haiku|fable))?"
_NAME = re.compile(rf"claude{_LINE}(?:-?(?P<major>\d)(?:[.-](?P<minor>\d\d?))?)?{_LINE}(?:-\d{{8}}|-latest)?")


def generation_of(name: str) -> Generation | None:
    """
    >>> generation_of("claude-sonnet-4-5-20250929").label
    'claude 3 to 4.6 (unofficial estimate)'
    """
    found = _NAME.fullmatch(re.sub("[_ ]", "-", name.lower()))
    if not found:
        return None
    if not found["major"]:
        return _GENERATIONS[0]
    version = int(found["major"]), int(found["minor"] or 0)
    for generation in _GENERATIONS:
        if version >= generation.first_version:
            return generation
    raise TokviewError(f"{name}: there is no estimate for models before Claude 3")


class Estimator:
    def __init__(self, generation: Generation) -> None:
        try:
            from ctok import token_count
        except ImportError:
            raise TokviewError(
                "-m claude needs Python 3.12 or later and ctok: install tokview with `--with ctok`, or its extra"
            ) from None
        self.label = generation.label
        self._version = generation.ctok_version
        self._token_count = token_count
        # ctok counts a whole message, with the tokens around it; one letter is one token.
        self._frame = self._message_tokens("a") - 1

    def _message_tokens(self, message: str) -> int:
        return int(self._token_count(message, self._version))

    def cost(self, text: str) -> Cost:
        if not text:
            return Cost(0, 0)
        tokens = self._message_tokens(text) - self._frame
        return Cost(max(tokens, 0), 0)


def estimators_for(names: Iterable[str]) -> list[Estimator]:
    """One for each generation that these names mean. Other names are passed over."""
    generations = dict.fromkeys(map(generation_of, names))
    return [Estimator(generation) for generation in generations if generation]
