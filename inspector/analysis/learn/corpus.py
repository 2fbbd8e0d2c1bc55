"""The words of a training text as tokens, laid out so that a merge touches only the places where it happens."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.integer]

NO_TOKEN = -1
_BYTE_VALUES = 256
# It stands between words, since UTF-8 never has this byte.
_EDGE = b"\xff"


class Sites(NamedTuple):
    """The places where some pairs start, and the two tokens at each. The places of any one pair are in order."""

    places: Numbers
    lefts: Numbers
    rights: Numbers


class Corpus:
    """Each different word is kept once, with a weight for how often it occurs.

    There is a place for each byte, and a token stands at the place of its first byte, so nothing ever moves. With ·
    for no token, merging a + b into T makes this change:

        · c a b · a b a b ·
        · c T · · T · T · ·
    """

    def __init__(self, words: dict[bytes, int]) -> None:
        data = np.frombuffer(_EDGE + _EDGE.join(words) + _EDGE, np.uint8)
        self._tokens = data.astype(np.int32)
        np.putmask(self._tokens, data == ord(_EDGE), NO_TOKEN)
        # The place of the token before. That of the token after follows from the length of this one.
        self._previous = np.arange(-1, len(data) - 1, dtype=np.int32)
        self._lengths = [1] * _BYTE_VALUES

        # Each word's weight is also on the edge before it, and the last edge has none.
        most = max(words.values(), default=0)
        weights = np.array([*words.values(), 0], np.min_scalar_type(most))
        widths = [len(word) + 1 for word in words]
        self.weights = np.repeat(weights, [*widths, 1])
        self.token_count = sum(len(word) * times for word, times in words.items())

    def pairs_of_bytes(self) -> Sites:
        """All the pairs that there are before the first merge."""
        is_token = self._tokens != NO_TOKEN
        places = np.flatnonzero(is_token[:-1] & is_token[1:]).astype(np.int32)
        as_bytes = self._tokens.astype(np.uint8)
        return Sites(places, as_bytes[places], as_bytes[places + 1])

    def still_holding(self, left: int, right: int, places: Numbers) -> Numbers:
        """Those of a pair's places at which no merge has taken either half."""
        has_left = self._tokens[places] == left
        has_right = self._tokens[places + self._lengths[left]] == right
        return np.extract(has_left & has_right, places)

    def count(self, places: Numbers) -> int:
        return int(self.weights[places].sum(dtype=np.int64))

    def merge(self, left: int, right: int, places: Numbers) -> Sites:
        """Make a new token of the pair at these places. It gives the pairs that are new: xT and Ty, in `xTy`."""
        if left == right:
            places = _without_overlaps(places, self._lengths[left])
        token = len(self._lengths)
        self._lengths.append(self._lengths[left] + self._lengths[right])
        following = places + self._lengths[token]
        self._tokens[places] = token
        self._tokens[places + self._lengths[left]] = NO_TOKEN
        self._previous[following] = places
        self.token_count -= self.count(places)

        preceding = self._previous[places]
        before = self._tokens[preceding]
        # The pair TT is left to the first of the two.
        ends_a_pair = (before != NO_TOKEN) & (before != token)
        starts_a_pair = self._tokens[following] != NO_TOKEN
        left_places = np.concatenate([preceding[ends_a_pair], places[starts_a_pair]])
        right_places = np.concatenate([places[ends_a_pair], following[starts_a_pair]])
        return Sites(left_places, self._tokens[left_places], self._tokens[right_places])


def _without_overlaps(places: Numbers, length: int) -> Numbers:
    """In `aaaaa` the pair aa is at four places. Merging goes from the left, and so takes the first and the third.

    >>> _without_overlaps(np.array([0, 1, 2, 3, 7, 8]), 1).tolist()
    [0, 2, 7]
    """
    indexes = np.arange(len(places), dtype=np.int32)
    overlaps_the_last = np.insert(np.diff(places) == length, 0, False)
    start_of_run = np.maximum.accumulate(np.where(overlaps_the_last, 0, indexes))
    return np.extract((indexes - start_of_run) % 2 == 0, places)
