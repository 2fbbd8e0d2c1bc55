"""An estimate of Claude's token count, from the optional `ctok` package. It gives no ids and no spans."""

from collections.abc import Iterable, Iterator

from inspector.analysis.costs import Cost
from inspector.analysis.count import Tally, Text
from inspector.errors import TokviewError

NAME = "claude"
LABEL = "claude (unofficial estimate)"


class Estimator:
    def __init__(self) -> None:
        try:
            from ctok import token_count
        except ImportError:
            raise TokviewError(
                "-m claude needs Python 3.12 or later and the extra: pip install 'tokview[claude]'"
            ) from None
        self._count = token_count
        # ctok counts a whole message, with the tokens around it; one letter is one token.
        self._frame = token_count("a") - 1
        self._totals: list[int] = []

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
