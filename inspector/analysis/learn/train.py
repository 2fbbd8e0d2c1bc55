"""Learns a byte-level BPE: count the pairs, merge the commonest, and keep the counts up to date."""

import heapq
from collections import defaultdict
from operator import add
from time import monotonic
from typing import NamedTuple

from inspector.engine.patterns.known import PATTERNS
from inspector.engine.records import utf8
from inspector.engine.spec import JOINT, TRAINED, Bpe, Source, Spec, Split
from inspector.engine.splitting import counted_pieces
from inspector.progress import Progress, no_progress

# The ones that the Train screen and the lessons offer.
SPLITS: dict[str, tuple[Split, ...]] = {
    name: (Split(PATTERNS[name]),) for name in ("gpt2", "qwen3", "llama3", "o200k", "tekken")
}
SPLITS["none"] = ()

# The ids below this are the bytes.
FIRST_LEARNED_ID = 256
_MERGES_BETWEEN_REPORTS = 200
_PAIRS_LISTED = 100


class Pair(NamedTuple):
    left: bytes
    right: bytes
    occurrences: int


class Learned(NamedTuple):
    """Where training has got to."""

    merges: list[Pair]
    # The commonest of the pairs that are left, the next merge first.
    candidates: list[Pair]
    byte_count: int
    token_count: int
    splits: tuple[Split, ...]

    @property
    def vocabulary_size(self) -> int:
        return FIRST_LEARNED_ID + len(self.merges)

    def spec(self) -> Spec:
        entries = [chr(byte) for byte in range(FIRST_LEARNED_ID)]
        merges = []
        for pair in self.merges:
            left = pair.left.decode("latin-1")
            right = pair.right.decode("latin-1")
            entries.append(left + right)
            merges.append(left + JOINT + right)
        model = Bpe(entries=entries, merges=merges, byte_level=True)
        return Spec(model=model, splits=self.splits, source=Source(TRAINED))


class Trainer:
    """A word is a string with one character, `chr(id)`, for each of its tokens, so a merge is `str.replace`.

    Each different word is kept once, with a weight for how often it occurs. A pair is a string of two such characters.

    >>> trainer = Trainer("aaabdaaabac", ())
    >>> trainer.go_to(3)
    >>> [pair.left + pair.right for pair in trainer.merges]
    [b'aa', b'aaa', b'aaab']
    """

    def __init__(self, text: str, splits: tuple[Split, ...]) -> None:
        self._splits = splits
        self._byte_count = len(text.encode())
        # In the order in which they first occur, which settles ties.
        pieces = counted_pieces(text, splits)
        self._unmerged_words = [utf8(piece).decode("latin-1") for piece in pieces]
        self._weights = list(pieces.values())
        self._reset()

    def go_to(self, merge_count: int, progress: Progress = no_progress) -> None:
        """Learn or unlearn until there are this many merges, or no pair is left."""
        if merge_count < len(self.merges):
            self._reset()
        while len(self.merges) < merge_count and self._learn_one():
            if len(self.merges) % _MERGES_BETWEEN_REPORTS == 0:
                progress("training", len(self.merges), merge_count)

    def go_towards(self, merge_count: int, seconds: float) -> Learned:
        """Like `go_to`, but it stops after this long, so that a screen can show the merges as they come."""
        if merge_count < len(self.merges):
            self._reset()
        deadline = monotonic() + seconds
        while len(self.merges) < merge_count and self._learn_one():
            if monotonic() > deadline:
                break
        return self.learned()

    def learned(self) -> Learned:
        candidates = list(map(self._described, self._commonest(_PAIRS_LISTED)))
        return Learned(self.merges.copy(), candidates, self._byte_count, self._token_count, self._splits)

    def _reset(self) -> None:
        self.merges: list[Pair] = []
        self._bytes_of = [bytes([byte]) for byte in range(FIRST_LEARNED_ID)]
        self._words = self._unmerged_words.copy()
        self._token_count = 0
        self._counts: dict[str, int] = defaultdict(int)
        # The words that hold a pair, or once did.
        self._holders: dict[str, set[int]] = defaultdict(set)
        for index, word in enumerate(self._words):
            weight = self._weights[index]
            self._token_count += len(word) * weight
            for pair in map(add, word, word[1:]):
                self._counts[pair] += weight
                self._holders[pair].add(index)
        # Counts are negated, since a heap gives its least first. A count in it may be too high, never too low, and is
        # put right when it comes to the top.
        self._heap = [(-count, pair) for pair, count in self._counts.items()]
        heapq.heapify(self._heap)

    def _described(self, pair: str) -> Pair:
        left = self._bytes_of[ord(pair[0])]
        right = self._bytes_of[ord(pair[1])]
        return Pair(left, right, self._counts[pair])

    def _commonest(self, wanted: int) -> list[str]:
        """Of equals, the one that occurs first comes first."""
        leaders = self._pop_leaders(wanted)
        for pair in leaders:
            self._push(pair)
        if len(leaders) > 1:
            leaders.sort(key=self._first_occurrence)
            leaders.sort(key=self._counts.__getitem__, reverse=True)
        return leaders[:wanted]

    def _pop_leaders(self, wanted: int) -> list[str]:
        """This many of the commonest pairs, and all that tie with the last of them."""
        leaders: list[str] = []
        least_count = 0
        while self._heap:
            negated_count, pair = self._heap[0]
            if -negated_count < least_count:
                break
            heapq.heappop(self._heap)
            if -negated_count == self._counts[pair]:
                leaders.append(pair)
                if len(leaders) == wanted:
                    least_count = self._counts[pair]
            elif self._counts[pair]:
                self._push(pair)
        return leaders

    def _push(self, pair: str) -> None:
        heapq.heappush(self._heap, (-self._counts[pair], pair))

    def _first_occurrence(self, pair: str) -> tuple[int, int]:
        """Which word, and where in it."""
        holders = self._holders[pair]
        while True:
            index = min(holders)
            place = self._words[index].find(pair)
            if place >= 0:
                return index, place
            holders.remove(index)

    def _learn_one(self) -> bool:
        """False if no pair is left."""
        commonest = self._commonest(1)
        if not commonest:
            return False
        pair = commonest[0]
        merge = self._described(pair)
        token = chr(len(self._bytes_of))
        self.merges.append(merge)
        self._bytes_of.append(merge.left + merge.right)
        new_pairs: set[str] = set()
        for index in self._holders.pop(pair):
            self._merge_in_word(index, pair, token, new_pairs)
        self._counts[pair] = 0
        for new_pair in new_pairs:
            self._push(new_pair)
        return True

    def _merge_in_word(self, index: int, pair: str, token: str, new_pairs: set[str]) -> None:
        """Only the pairs beside a merge change: when `xaby` becomes `xTy`, xa and by give way to xT and Ty."""
        word = self._words[index].replace(pair, token)
        self._words[index] = word
        weight = self._weights[index]
        counts = self._counts
        at = word.find(token)
        while at >= 0:
            self._token_count -= weight
            changes = []
            if at:
                before = word[at - 1]
                # In `abab` the neighbour was b, though it is T now.
                was_before = pair[1] if before == token else before
                changes.append((was_before + pair[0], before + token))
            after = word[at + 1 : at + 2]
            # The pair between two new tokens is seen to by the one on the right.
            if after and after != token:
                changes.append((pair[1] + after, token + after))
            for old_pair, new_pair in changes:
                counts[old_pair] -= weight
                counts[new_pair] += weight
                self._holders[new_pair].add(index)
                new_pairs.add(new_pair)
            at = word.find(token, at + 1)


def train(text: str, splits: tuple[Split, ...], merge_count: int, progress: Progress = no_progress) -> Learned:
    trainer = Trainer(text, splits)
    trainer.go_to(merge_count, progress)
    return trainer.learned()


def train_on_repeats(text: str, splits: tuple[Split, ...], most_merges: int) -> Learned:
    """For a small example: it stops when no pair occurs twice."""
    merges = train(text, splits, most_merges).merges
    repeated = [pair for pair in merges if pair.occurrences > 1]
    return train(text, splits, len(repeated))
