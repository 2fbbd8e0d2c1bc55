"""A long text in large blocks, cut at one family's own places. Two families may have no cut in common."""

from collections.abc import Iterable, Iterator

from inspector.analysis.compare.lineup import Passage
from inspector.engine import cuts
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer

# A search that fails is slow, and where a few have failed the rest of a chunk is seldom different.
_SEARCHES_IN_A_CHUNK = 8


class Cutter:
    """It is handed a text chunk by chunk. A block ends early in a later chunk, so a text of one chunk stays whole."""

    def __init__(self, tokenizer: Tokenizer, specials: Specials) -> None:
        self._is_cut = tokenizer.cut_test(specials)
        self._held: list[str] = []
        self._is_first = True

    def add(self, chunk: str) -> Passage | None:
        """The block that ends in this chunk, if one does."""
        cut = self._cut_in(chunk) if self._held else None
        if cut is None:
            self._held.append(chunk)
            return None
        block = Passage("".join([*self._held, chunk[:cut]]), self._is_first, is_last=False)
        self._held = [chunk[cut:]]
        self._is_first = False
        return block

    def finish(self) -> Passage:
        block = Passage("".join(self._held), self._is_first, is_last=True)
        self._held = []
        return block

    def _cut_in(self, chunk: str) -> int | None:
        step = max(len(chunk) // _SEARCHES_IN_A_CHUNK, cuts.PLACES_TRIED)
        for near in range(cuts.CONTEXT, len(chunk), step):
            cut = cuts.find_cut(self._is_cut, chunk, near)
            if cut is not None:
                return cut
        return None


def passages(tokenizer: Tokenizer, specials: Specials, chunks: Iterable[str]) -> Iterator[Passage]:
    """At least one, though the text be empty."""
    cutter = Cutter(tokenizer, specials)
    for chunk in chunks:
        if block := cutter.add(chunk):
            yield block
    yield cutter.finish()
