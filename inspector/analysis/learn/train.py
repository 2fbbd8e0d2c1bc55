"""Learns a byte-level BPE: count the pairs, merge the commonest, and keep the counts up to date."""

import heapq
from collections import Counter, defaultdict
from operator import add, mul
from typing import NamedTuple

from inspector.engine.patterns.known import PATTERNS
from inspector.engine.records import utf8
from inspector.engine.spec import JOINT, TRAINED, Bpe, Source, Spec, Split
from inspector.engine.stages.split import Splitter

# The ones that the Train screen and the lessons offer.
SPLITS: dict[str, tuple[Split, ...]] = {
    name: (Split(PATTERNS[name]),) for name in ("gpt2", "qwen3", "llama3", "o200k", "tekken")
}
SPLITS["none"] = ()


class Pair(NamedTuple):
    left: bytes
    right: bytes
    occurrences: int


def _counted_pieces(text: str, splits: tuple[Split, ...]) -> Counter[str]:
    """Each split cuts the different pieces of the one before, once each."""
    pieces = Counter([text])
    for splitter in map(Splitter, splits):
        finer: Counter[str] = Counter()
        for piece, occurrences in pieces.items():
            for part, times in Counter(splitter.pieces(piece)).items():
                finer[part] += times * occurrences
        pieces = finer
    return pieces


class Trainer:
    """A word is a string with one character, `chr(id)`, for each of its tokens, so a merge is `str.replace`.

    >>> trainer = Trainer("aaabdaaabac", ())
    >>> [b"".join(trainer.step()[:2]) for _ in range(3)]
    [b'aa', b'aaa', b'aaab']
    """

    def __init__(self, text: str, splits: tuple[Split, ...]) -> None:
        self._splits = splits
        self.entries = [chr(byte) for byte in range(256)]
        self.merges: list[Pair] = []
        # In the order in which they first occur, which settles ties.
        words = _counted_pieces(text, splits)
        self._start = [utf8(word).decode("latin-1") for word in words]
        self._weights = list(words.values())
        self.byte_count = len(text.encode())
        self._reset()

    def _reset(self) -> None:
        del self.entries[256:]
        self.merges.clear()
        self.token_count = sum(map(mul, map(len, self._start), self._weights))
        self._words = self._start.copy()
        self._counts: dict[str, int] = defaultdict(int)
        # The words that hold a pair, or once did.
        self._holders: dict[str, set[int]] = defaultdict(set)
        for index, (word, weight) in enumerate(zip(self._words, self._weights)):
            for pair in map(add, word, word[1:]):
                self._counts[pair] += weight
                self._holders[pair].add(index)
        # A count in the heap may be too high, never too low: it is put right when it comes to the top.
        self._heap = [(-count, pair) for pair, count in self._counts.items()]
        heapq.heapify(self._heap)

    def _first_occurrence(self, pair: str) -> tuple[int, int]:
        holders = self._holders[pair]
        while pair not in self._words[index := min(holders)]:
            holders.remove(index)
        return index, self._words[index].index(pair)

    def _leaders(self, wanted: int) -> list[str]:
        """The commonest pairs. Of equals, the one that occurs first comes first."""
        taken: list[tuple[int, str]] = []
        while self._heap and (len(taken) < wanted or self._heap[0][0] <= taken[wanted - 1][0]):
            stored, pair = heapq.heappop(self._heap)
            if -stored == self._counts[pair]:
                taken.append((stored, pair))
            elif self._counts[pair]:
                heapq.heappush(self._heap, (-self._counts[pair], pair))
        for entry in taken:
            heapq.heappush(self._heap, entry)
        if len(taken) > 1:
            taken.sort(key=lambda entry: (entry[0], self._first_occurrence(entry[1])))
        return [pair for _, pair in taken[:wanted]]

    def _described(self, pair: str) -> Pair:
        left, right = (self.entries[ord(symbol)].encode("latin-1") for symbol in pair)
        return Pair(left, right, self._counts[pair])

    def commonest(self, wanted: int) -> list[Pair]:
        return list(map(self._described, self._leaders(wanted)))

    def step(self) -> Pair | None:
        """Learn one merge, unless no pair is left."""
        if not (leaders := self._leaders(1)):
            return None
        pair = leaders[0]
        left, right = pair[0], pair[1]
        new, counts, holders, created = chr(len(self.entries)), self._counts, self._holders, set()
        self.merges.append(self._described(pair))
        self.entries.append(self.entries[ord(left)] + self.entries[ord(right)])
        for index in holders.pop(pair):
            word, weight = self._words[index].replace(pair, new), self._weights[index]
            self._words[index], at = word, -1
            while (at := word.find(new, at + 1)) >= 0:
                self.token_count -= weight
                # The pairs on each side change; between two new tokens, the one on the right sees to it.
                changes = []
                if at:
                    before = word[at - 1]
                    changes.append(((right if before == new else before) + left, before + new))
                if (after := word[at + 1 : at + 2]) and after != new:
                    changes.append((right + after, new + after))
                for gone, come in changes:
                    counts[gone] -= weight
                    counts[come] += weight
                    holders[come].add(index)
                    created.add(come)
        counts[pair] = 0
        for come in created:
            heapq.heappush(self._heap, (-counts[come], come))
        return self.merges[-1]

    def go_to(self, merge_count: int) -> None:
        """Learn or unlearn until there are this many merges, or no pair is left."""
        if merge_count < len(self.merges):
            self._reset()
        while len(self.merges) < merge_count and self.step():
            pass

    def spec(self) -> Spec:
        merges = [f"{left.decode('latin-1')}{JOINT}{right.decode('latin-1')}" for left, right, _ in self.merges]
        model = Bpe(entries=self.entries.copy(), merges=merges, byte_level=True)
        return Spec(model=model, splits=self._splits, source=Source(TRAINED))
