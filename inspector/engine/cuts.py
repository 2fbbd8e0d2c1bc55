"""Places where a text can be cut and each side encoded alone, with the same tokens as the whole would give.

They let the app encode only around an edit, and `count` stream. Not every place will do: cut "un|able" and the model
never sees the word whole. The right side is encoded as `continued`, so that it gets no dummy prefix of its own.

A cut is proved from the few characters on each side, its context, by following them through the stages. Each stage
has to show that it does the same to the two sides apart as together, and then passes on as much of the context as it is
sure of. The proof is done as soon as a split is sure to end a piece there, since all later stages take one piece at a
time. If none is, the model itself has to show that no token spans the cut.

For BERT and "…The Cat| Sat…", say, with a context that is shorter here than it really is:

1. No added token holds "t ", so none lies across the cut.
2. Lowercasing takes a character at a time. It passes on "he cat| sa", which is the context less its far ends.
3. The split at blanks has no match that holds "t ", and a space is always in a match. So a piece ends here.

When in doubt the answer is no. A tokenizer for which nothing can be proved simply has no cuts.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from inspector.engine.stages.added import AddedTokens
from inspector.engine.stages.rewrite import Prepender, Rewriter, Stripper
from inspector.engine.stages.split import Splitter
from inspector.engine.stages.stage import Position, Stage

# The characters on each side that decide a cut. An edit further away leaves it sound.
CONTEXT = 10
PLACES_TRIED = 400
# A search that fails is slow, and where a few have failed the rest of a chunk is seldom different.
_SEARCHES_IN_A_CHUNK = 8
_NOTHING_KNOWN = ("", "")

CutTest = Callable[[str, str], bool]


def is_cut(stages: Sequence[Stage], model_keeps_apart: CutTest, left: str, right: str) -> bool:
    """Whether the text can be cut between the contexts `left` and `right`."""
    inside_a_piece = False
    for stage in stages:
        if not left or not right:
            return False
        if isinstance(stage, AddedTokens):
            left, right = stage.clear_context(left, right)
        elif isinstance(stage, Splitter):
            # Pieces may end anywhere else in the context, so from here on only the two neighbours are known.
            left = left[-1]
            right = right[0]
            if not stage.keeps_apart(left, right):
                return stage.removes_both(left, right)
            if stage.always_cuts(left, right):
                return True
            inside_a_piece = True
        elif inside_a_piece and isinstance(stage, Prepender | Stripper):
            # These act on the ends of each piece, and the cut would give this piece two more.
            return False
        elif isinstance(stage, Rewriter):
            left, right = _rewritten_context(stage, left, right)
    if not left or not right:
        return False
    return model_keeps_apart(left[-1], right[0])


def _rewritten_context(stage: Rewriter, left: str, right: str) -> tuple[str, str]:
    """What surely stands on each side of the cut after a rewrite.

    The far ends of the context may be rewritten together with text that is out of sight: a last "e" may have an accent
    coming. So each side is first trimmed to the furthest place at which the stage keeps neighbours apart.
    """
    if not stage.keeps_apart(left[-1], right[0]):
        return _NOTHING_KNOWN
    start = _first_parting(stage, left, range(1, len(left)))
    end = _first_parting(stage, right, reversed(range(1, len(right))))
    if start is None or end is None:
        return _NOTHING_KNOWN
    new_left, _ = stage.rewrite(left[start:], Position.MIDDLE)
    new_right, _ = stage.rewrite(right[:end], Position.MIDDLE)
    return new_left, new_right


def _first_parting(stage: Rewriter, text: str, places: Iterable[int]) -> int | None:
    for at in places:
        if stage.keeps_apart(text[at - 1], text[at]):
            return at
    return None


def cuts_at(test: CutTest, text: str, at: int) -> bool:
    has_context = CONTEXT <= at <= len(text) - CONTEXT
    if not has_context:
        return False
    left = text[at - CONTEXT : at]
    right = text[at : at + CONTEXT]
    return test(left, right)


def find_cut(test: CutTest, text: str, near: int) -> int | None:
    """A cut at or soon after `near`."""
    for at in _places_to_try(text, near):
        if cuts_at(test, text, at):
            return at
    return None


def _places_to_try(text: str, near: int) -> Iterator[int]:
    """Blanks come first, because that is where most tokenizers can be cut. A run of one character gets one try."""
    window = range(near, min(near + PLACES_TRIED, len(text)))
    for at in window:
        if text[at] == " " or text[at - 1] == "\n":
            yield at
    for at in window:
        if text[at] != text[at - 1]:
            yield at
    yield near


class Passage(NamedTuple):
    """A whole text, or a stretch of one that starts and ends at cuts."""

    text: str
    is_first: bool
    is_last: bool


class Cutter:
    """It is handed a text chunk by chunk. A block ends early in a later chunk, so a text of one chunk stays whole."""

    def __init__(self, test: CutTest) -> None:
        self._test = test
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
        step = max(len(chunk) // _SEARCHES_IN_A_CHUNK, PLACES_TRIED)
        for near in range(CONTEXT, len(chunk), step):
            cut = find_cut(self._test, chunk, near)
            if cut is not None:
                return cut
        return None


def passages(test: CutTest, chunks: Iterable[str]) -> Iterator[Passage]:
    """At least one, though the text be empty."""
    cutter = Cutter(test)
    for chunk in chunks:
        if block := cutter.add(chunk):
            yield block
    yield cutter.finish()


def in_chunks(text: str, size: int) -> Iterator[str]:
    """For `passages` of about this many characters."""
    return (text[start : start + size] for start in range(0, len(text), size))
