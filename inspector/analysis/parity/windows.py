"""A short part of a long case, around its first difference, that can be diagnosed in place of the whole.

Their ids come with no offsets. So the window starts where the two sides still agree, and ends where they plainly agree
again. With a letter for each id:

    ours     a b c [d e  F G  h i] j k
    theirs   a b c [d e   X   h i] j k
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.vocabulary import Vocabulary

# How many tokens before and after the difference the window may start and end.
_MARGINS_BEFORE = range(8, 24)
_MARGINS_AFTER = range(24, 1000)
# This many equal ids in a row show that the two sides agree again.
_IDS_IN_A_LANDMARK = 3
_ENDS_TRIED = 8


class Window(NamedTuple):
    # Byte offsets into the whole text.
    start: int
    end: int
    text: str
    theirs: list[int]


class _End(NamedTuple):
    """The same place, as an index into each side's ids."""

    ours: int
    theirs: int


def window_around(tokenizer: Tokenizer, text: str, theirs: list[int], at: int, specials: Specials) -> Window | None:
    """For ids without BOS and EOS that first differ at `at`. None if the two sides do not soon agree again."""
    tokens = tokenizer.tokenize(text, specials=specials)
    data = text.encode()
    if not tokens:
        return None
    firsts = dict.fromkeys(max(at - margin, 0) for margin in _MARGINS_BEFORE)
    for last in _ends(tokenizer.vocabulary, tokens.ids, theirs, at)[:_ENDS_TRIED]:
        end = tokens.ends[last.ours - 1] if last.ours < len(tokens) else len(data)
        for first in firsts:
            start = tokens.starts[first] if first else 0
            part = data[start:end].decode(errors="ignore")
            # A tokenizer that adds a dummy prefix supplies the space itself.
            for candidate in (part, part.removeprefix(" ")):
                # Cutting the part out must not change our own ids for it.
                if tokenizer.encode(candidate, specials=specials) == list(tokens.ids[first : last.ours]):
                    return Window(start, end, candidate, theirs[first : last.theirs])
    return None


def _ends(vocabulary: Vocabulary, ours: Sequence[int], theirs: Sequence[int], at: int) -> list[_End]:
    """The nearest first. The end of the text is one, if it is within reach."""
    reach = _MARGINS_AFTER.stop
    ends = []
    for end in _meetings(vocabulary, ours[at : at + reach], theirs[at : at + reach]):
        ends.append(_End(at + end.ours, at + end.theirs))
    if len(ours) - at < reach and len(theirs) - at < reach:
        ends.append(_End(len(ours), len(theirs)))
    return ends


def _meetings(vocabulary: Vocabulary, ours: Sequence[int], theirs: Sequence[int]) -> Iterator[_End]:
    """Where a landmark ends on both sides. One that repeats counts only where both have spelled as many bytes."""
    our_landmarks = _landmarks(ours)
    their_landmarks = _landmarks(theirs)
    our_offsets = _bytes_spelled(vocabulary, ours)
    their_offsets = _bytes_spelled(vocabulary, theirs)
    for our_end in range(_MARGINS_AFTER.start, len(ours) + 1):
        landmark = tuple(ours[our_end - _IDS_IN_A_LANDMARK : our_end])
        their_ends = their_landmarks.get(landmark, [])
        is_unique = len(their_ends) == len(our_landmarks[landmark]) == 1
        for their_end in their_ends:
            if is_unique or their_offsets[their_end] == our_offsets[our_end]:
                yield _End(our_end, their_end)


def _landmarks(ids: Sequence[int]) -> dict[tuple[int, ...], list[int]]:
    """Each row of a few ids, and the indexes at which it ends."""
    ends: dict[tuple[int, ...], list[int]] = {}
    for end in range(_IDS_IN_A_LANDMARK, len(ids) + 1):
        ends.setdefault(tuple(ids[end - _IDS_IN_A_LANDMARK : end]), []).append(end)
    return ends


def _bytes_spelled(vocabulary: Vocabulary, ids: Sequence[int]) -> list[int]:
    """Before each id, and after the last. Their ids need not be in our vocabulary."""
    lengths = [len(vocabulary.bytes_of(id)) if 0 <= id < vocabulary.size else 0 for id in ids]
    return list(accumulate(lengths, initial=0))
