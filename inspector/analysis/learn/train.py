"""Learns a byte-level BPE: count the pairs, merge the commonest, and go on with the pairs that this makes."""

from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from inspector.analysis.learn.words import counted_words
from inspector.engine.patterns.known import PATTERNS
from inspector.engine.spec import JOINT, TRAINED, Bpe, Source, Spec, Split
from inspector.errors import TokviewError
from inspector.progress import Progress, no_progress

if TYPE_CHECKING:
    from inspector.analysis.learn.ranking import Candidate

# The ones that the Train screen and the lessons offer.
SPLITS: dict[str, tuple[Split, ...]] = {
    name: (Split(PATTERNS[name]),) for name in ("gpt2", "qwen3", "llama3", "o200k", "tekken")
}
SPLITS["none"] = ()

# The ids below this are the bytes.
FIRST_LEARNED_ID = 256
_SECONDS_BETWEEN_REPORTS = 0.1
_PAIRS_LISTED = 100
# Once no pair repeats, each merge adds to one token, and the bytes of all tokens grow with the square of their number.
_ROOM_FOR_TOKENS = 256_000_000
# A run of one letter needs this much: its tokens double, and then join up.
_ROOM_FOR_EACH_BYTE = 32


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
    # The number of tokens in the text before any merge, and after each.
    token_counts: list[int]
    splits: tuple[Split, ...]

    @property
    def token_count(self) -> int:
        return self.token_counts[-1]

    @property
    def vocabulary_size(self) -> int:
        return FIRST_LEARNED_ID + len(self.merges)

    def spec(self, longest: int | None = None) -> Spec:
        """To encode a short text, tokens of more than `longest` bytes can be left empty. They may be megabytes long."""
        entries = [chr(byte) for byte in range(FIRST_LEARNED_ID)]
        merges = []
        for pair in self.merges:
            if longest is not None and len(pair.left) + len(pair.right) > longest:
                entries.append("")
                merges.append("")
                continue
            left = pair.left.decode("latin-1")
            right = pair.right.decode("latin-1")
            entries.append(left + right)
            merges.append(left + JOINT + right)
        model = Bpe(entries=entries, merges=merges, byte_level=True)
        return Spec(model=model, splits=self.splits, source=Source(TRAINED))


def trainer_on(data: bytes, splits: tuple[Split, ...], progress: Progress) -> "Trainer":
    """For a job, which is handed a long text as UTF-8."""
    return Trainer(data.decode(), splits, progress)


class Trainer:
    """A merge costs about as much as it has occurrences. Each one uses up a token, so all take near-linear time.

    >>> trainer = Trainer("aaabdaaabac", ())
    >>> trainer.go_to(3)
    >>> [pair.left + pair.right for pair in trainer.merges]
    [b'aa', b'aaa', b'aaab']
    """

    def __init__(self, text: str, splits: tuple[Split, ...], progress: Progress = no_progress) -> None:
        self._splits = splits
        self._byte_count = len(text.encode())
        self._words = counted_words(text, splits, progress)
        self._reset()

    def go_to(self, merge_count: int, progress: Progress = no_progress) -> None:
        """Learn or unlearn until there are this many merges, or no pair is left."""
        if merge_count < len(self.merges):
            self._reset()
        last_report = monotonic()
        while len(self.merges) < merge_count and self._learn_one():
            if monotonic() - last_report > _SECONDS_BETWEEN_REPORTS:
                progress("training", len(self.merges), merge_count)
                last_report = monotonic()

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
        candidates = list(map(self._described, self._ranking.leaders(_PAIRS_LISTED)))
        return Learned(self.merges.copy(), candidates, self._byte_count, self._token_counts.copy(), self._splits)

    def _reset(self) -> None:
        # These import NumPy, which those who only show a result need not wait for.
        from inspector.analysis.learn.corpus import Corpus
        from inspector.analysis.learn.ranking import Ranking

        self.merges: list[Pair] = []
        self._bytes_of = [bytes([byte]) for byte in range(FIRST_LEARNED_ID)]
        self._room = _ROOM_FOR_TOKENS + _ROOM_FOR_EACH_BYTE * self._byte_count
        self._corpus = Corpus(self._words)
        self._ranking = Ranking(self._corpus)
        self._token_counts = [self._corpus.token_count]

    def _described(self, candidate: "Candidate") -> Pair:
        return Pair(self._bytes_of[candidate.left], self._bytes_of[candidate.right], candidate.occurrences)

    def _learn_one(self) -> bool:
        """False if no pair is left."""
        if self._room < 0:
            raise TokviewError(
                f"the tokens grow too long to keep, since the text has few repeats left; "
                f"ask for at most {len(self.merges):,} merges, or use a finer split"
            )
        best = self._ranking.take_best()
        if not best:
            return False
        merge = self._described(best)
        self.merges.append(merge)
        self._bytes_of.append(merge.left + merge.right)
        self._room -= len(self._bytes_of[-1])
        new_pairs = self._corpus.merge(best.left, best.right, best.places)
        self._ranking.add(new_pairs)
        self._token_counts.append(self._corpus.token_count)
        return True


def train(text: str, splits: tuple[Split, ...], merge_count: int, progress: Progress = no_progress) -> Learned:
    trainer = Trainer(text, splits, progress)
    trainer.go_to(merge_count, progress)
    return trainer.learned()


def train_on_repeats(text: str, splits: tuple[Split, ...], most_merges: int) -> Learned:
    """For a small example: it stops when no pair occurs twice."""
    merges = train(text, splits, most_merges).merges
    repeated = [pair for pair in merges if pair.occurrences > 1]
    return train(text, splits, len(repeated))
