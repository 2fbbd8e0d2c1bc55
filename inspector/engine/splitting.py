"""Questions about splits alone, which need no tokenizer."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, pairwise

from inspector.engine.spec import Split
from inspector.engine.stages.split import Splitter

_splitter_for = lru_cache(maxsize=64)(Splitter)


def counted_pieces(text: str, splits: Iterable[Split]) -> Counter[str]:
    """How often each piece occurs, in order of first occurrence."""
    pieces = Counter([text])
    for splitter in map(Splitter, splits):
        # Each split cuts the different pieces of the one before, once each.
        finer: Counter[str] = Counter()
        for piece, occurrences in pieces.items():
            for part, times in Counter(splitter.pieces(piece)).items():
                finer[part] += times * occurrences
        pieces = finer
    return pieces


def matching_branch(split: Split, text: str, start: int) -> str | None:
    """The alternative of a split's pattern that matches at `start`, as its author wrote it."""
    return _splitter_for(split).matcher.branch_at(text, start)


def sorted_apart(splits: Iterable[Split], characters: str) -> list[str]:
    """The characters in groups, such that `never_leaves_whole` says the same of any two in a group."""
    groups = [characters] if characters else []
    for split in splits:
        groups = list(chain.from_iterable(map(_splitter_for(split).automaton.sorted_apart, groups)))
    return groups


def never_leaves_whole(split: Split, text: str, *, after_something: bool, before_something: bool = False) -> bool:
    """Whether no piece can hold this text, whatever stands around it. False when that cannot be proved.

    With `after_something`, the piece must also hold some character before the text; with `before_something`, after it.
    """
    splitter = _splitter_for(split)
    # The first proof: a piece always ends between two of its characters, as between `a` and `1` in GPT-2's split.
    for left, right in pairwise(text):
        if splitter.keeps_apart(left, right) and splitter.always_cuts(left, right):
            return True
    # The second: one of its characters always ends up in a match, and a match is a piece by itself. So all of the
    # text has to be in that match. `\d{1,3}` takes every digit, and no match of it can hold `1234`.
    if split.behavior not in ("isolate", "remove"):
        return False
    automaton = splitter.automaton
    # Where only the matches are kept, every piece is one.
    keeps_only_matches = split.behavior == "remove" and split.invert
    if not keeps_only_matches and not any(automaton.always_matches[char] for char in text):
        return False
    matches_are_removed = split.behavior == "remove" and not split.invert
    fits = automaton.could_hold(text, after_something=after_something, before_something=before_something)
    return matches_are_removed or not fits
