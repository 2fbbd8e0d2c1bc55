"""An estimate of Claude's token count, from the optional `ctok` package. It gives no ids and no spans."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inspector.analysis.compare.costs import Cost
from inspector.analysis.data.count import Tally, Text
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
                "-m claude needs Python 3.12 or later and the extra: pip install 'tokview[claude]'"
            ) from None
        self.generation = generation
        self._token_count = token_count
        # ctok counts a whole message, with the tokens around it; one letter is one token.
        self._frame = self._count("a") - 1
        self._totals: list[int] = []

    def _count(self, message: str) -> int:
        return int(self._token_count(message, self.generation.ctok_version))

    def watching(self, texts: Iterable[Text]) -> Iterator[Text]:
        """The same texts, estimated a chunk at a time as they are read."""
        for text in texts:
            self._totals.append(0)
            yield text._replace(chunks=map(self._estimated, text.chunks))

    def _estimated(self, chunk: str) -> str:
        self._totals[-1] += max(self._count(chunk) - self._frame, 0) if chunk else 0
        return chunk

    def add_column(self, tallies: list[Tally]) -> None:
        for tally, total in zip(tallies, self._totals):
            tally.costs.append(Cost(total, 0))
