"""Places where a text can be cut and each side encoded alone, with the same tokens as the whole would give.

They let the app encode only around an edit, and `count` stream. A cut is proved stage by stage from the characters
around it; a tokenizer for which nothing can be proved simply has no cuts.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from inspector.engine.stages.added import AddedTokens
from inspector.engine.stages.rewrite import Prepender, Rewriter, Stripper
from inspector.engine.stages.split import Splitter
from inspector.engine.stages.stage import Position, Stage

# The characters on each side that decide a cut. An edit further away leaves it sound.
CONTEXT = 10
PLACES_TRIED = 400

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
            if not stage.keeps_apart(left[-1], right[0]):
                return False
            if stage.always_cuts(left[-1], right[0]):
                return True
            # Pieces may end anywhere else in the context, so only the two neighbours are still known.
            left, right, inside_a_piece = left[-1], right[0], True
        elif isinstance(stage, Rewriter):
            if inside_a_piece and isinstance(stage, Prepender | Stripper):
                return False
            left, right = _rewritten_context(stage, left, right)
    return bool(left and right) and model_keeps_apart(left[-1], right[0])


def _rewritten_context(stage: Rewriter, left: str, right: str) -> tuple[str, str]:
    if not stage.keeps_apart(left[-1], right[0]):
        return "", ""
    # The far ends may be rewritten together with text that is out of sight.
    start = next((at for at in range(1, len(left)) if stage.keeps_apart(left[at - 1], left[at])), len(left))
    end = next((at for at in range(len(right) - 1, 0, -1) if stage.keeps_apart(right[at - 1], right[at])), 0)
    if start == len(left) or not end:
        return "", ""
    return stage.rewrite(left[start:], Position.MIDDLE)[0], stage.rewrite(right[:end], Position.MIDDLE)[0]


def cuts_at(test: CutTest, text: str, at: int) -> bool:
    return CONTEXT <= at <= len(text) - CONTEXT and test(text[at - CONTEXT : at], text[at : at + CONTEXT])


def find_cut(test: CutTest, text: str, near: int) -> int | None:
    """A cut at or soon after `near`. Blanks are tried first, because that is where most tokenizers can be cut."""
    window = range(near, min(near + PLACES_TRIED, len(text)))
    blanks = (at for at in window if text[at] == " " or text[at - 1] == "\n")
    changes = (at for at in window if text[at] != text[at - 1])
    return next((at for at in chain(blanks, changes) if cuts_at(test, text, at)), None)


def blocks(test: CutTest, chunks: Iterable[str], size: int) -> Iterator[str]:
    """The same text in blocks of about `size` characters, each of which ends at a cut."""
    held: list[str] = []
    for chunk in chunks:
        done = 0
        for near in range(size // 2, len(chunk) - size // 4, size):
            if (cut := find_cut(test, chunk, max(near, done + 1))) is not None:
                yield "".join([*held, chunk[done:cut]])
                held, done = [], cut
        held.append(chunk[done:])
    if rest := "".join(held):
        yield rest
