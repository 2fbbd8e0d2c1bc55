"""Searching, filtering and sorting the slots of a vocabulary."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, compress, repeat
from operator import contains
from time import monotonic
from typing import Literal, NamedTuple

import regex

from inspector.analysis.vocab.audit import Audit, Status
from inspector.analysis.vocab.audit.statuses import STATUSES
from inspector.analysis.vocab.query import Query, SearchBy
from inspector.analysis.vocab.scripts import SCRIPTS, script_indexes
from inspector.analysis.vocab.training import TrainingScores
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError

Order = Literal["id", "length", "training"]

# Stands between the slots in a haystack. No text holds these bytes.
_GAP = b"\xff\xfe\xff"
# With more hits than this, it is quicker to ask each slot than to find each hit's slot.
_FEW_HITS = 20_000
_REGEX_SECONDS = 2
_REGEX_SECONDS_A_SLOT = 0.05
_SLOTS_BETWEEN_TIME_CHECKS = 1000


class Slot(NamedTuple):
    id: int
    parents: tuple[bytes, bytes] | None
    bytes: bytes
    spelling: str
    rank: int | None
    score: float | None


class Region(NamedTuple):
    """A stretch of the id range."""

    first_id: int
    script: str
    dead_share: float
    # Of a model's scores, if there are any.
    lowest_score: float | None


class Haystack(NamedTuple):
    """The bytes of all slots in a row, so that one search goes through them all, and where each slot starts."""

    data: bytes
    starts: list[int]


class SearchTables(NamedTuple):
    all_bytes: list[bytes]
    id_of: dict[bytes, int]
    scripts: bytes
    haystack: Haystack


class Browser:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._vocabulary = tokenizer.vocabulary
        self.size = tokenizer.vocabulary.size

    @cached_property
    def all_bytes(self) -> list[bytes]:
        return list(map(self._vocabulary.uncached_bytes_of, range(self.size)))

    @cached_property
    def id_of(self) -> dict[bytes, int]:
        """Of the slots that have the same bytes, one that is no byte-fallback or word-inside twin."""
        lesser = {*self._word_insides(), *self._vocabulary.fallback_bytes}
        others = [id for id in range(self.size) if id not in lesser]
        all_bytes = self.all_bytes
        # A later slot takes the place of an earlier one.
        ids = {all_bytes[id]: id for id in (*lesser, *others)}
        ids.pop(b"", None)
        return ids

    def _word_insides(self) -> list[int]:
        """The slots such as `##ing`."""
        model = self.tokenizer.spec.model
        if not model.continuing:
            return []
        return [id for id, entry in enumerate(model.entries) if entry.startswith(model.continuing)]

    @cached_property
    def scripts(self) -> bytes:
        return script_indexes(self.all_bytes)

    @cached_property
    def _haystack(self) -> Haystack:
        strides = [len(data) + len(_GAP) for data in self.all_bytes]
        return Haystack(_GAP.join(self.all_bytes), list(accumulate(strides, initial=0)))

    @cached_property
    def _texts(self) -> list[str]:
        return [data.decode(errors="surrogateescape") for data in self.all_bytes]

    def search_tables(self) -> SearchTables:
        """Made when a search first needs them, or beforehand by a job, so that the first is as quick as the rest."""
        return SearchTables(self.all_bytes, self.id_of, self.scripts, self._haystack)

    def use(self, tables: SearchTables) -> None:
        self.all_bytes = tables.all_bytes
        self.id_of = tables.id_of
        self.scripts = tables.scripts
        self._haystack = tables.haystack

    def slot(self, id: int) -> Slot:
        vocabulary = self._vocabulary
        parents = None
        if made := vocabulary.merge_that_makes(id):
            parents = (vocabulary.bytes_of_symbol(made.left), vocabulary.bytes_of_symbol(made.right))
        return Slot(
            id=id,
            parents=parents,
            bytes=vocabulary.bytes_of(id),
            spelling=vocabulary.spelling(id),
            rank=vocabulary.rank(id),
            score=vocabulary.score(id),
        )

    def search(self, text: str, by: SearchBy = "auto") -> Sequence[int]:
        """The ids that fit, exact hits first."""
        if not text:
            return range(self.size)
        query = Query(text, by)
        if expression := query.as_regex():
            return self._matching(expression)
        named = query.named_ids(self.tokenizer)
        needles = query.needles(self.tokenizer)
        equal = [self.id_of[needle] for needle in needles if needle in self.id_of]
        exact = list(dict.fromkeys(named + equal))
        rest = self._holding_any(needles)
        for id in exact:
            _discard(rest, id)
        return exact + rest

    def _holding_any(self, needles: list[bytes]) -> list[int]:
        if len(needles) == 1:
            return self._holding(needles[0])
        found: set[int] = set()
        for needle in needles:
            found.update(self._holding(needle))
        return sorted(found)

    def _holding(self, needle: bytes) -> list[int]:
        """The slots that have these bytes in them, in order. It runs on every keystroke, so the loops are in C."""
        haystack, _ = self._haystack
        could_match_a_gap = any(byte in needle for byte in _GAP)
        if could_match_a_gap or haystack.count(needle) > _FEW_HITS:
            return self._by_asking_each_slot(needle)
        return self._by_one_search(needle)

    def _by_asking_each_slot(self, needle: bytes) -> list[int]:
        """It takes the same time however many slots hold the needle."""
        # A single byte is found faster as a number.
        sought = needle[0] if len(needle) == 1 else needle
        holds = map(contains, self.all_bytes, repeat(sought))
        return list(compress(range(self.size), holds))

    def _by_one_search(self, needle: bytes) -> list[int]:
        """Through all slots laid end to end. That is far quicker, but each hit must then be traced to its slot."""
        haystack, starts = self._haystack
        hits = re.finditer(re.escape(needle), haystack)
        ids = [bisect_right(starts, hit.start()) - 1 for hit in hits]
        return list(dict.fromkeys(ids))

    def _matching(self, expression: str) -> list[int]:
        deadline = monotonic() + _REGEX_SECONDS
        found: list[int] = []
        try:
            search = regex.compile(expression).search
            for start in range(0, self.size, _SLOTS_BETWEEN_TIME_CHECKS):
                texts = enumerate(self._texts[start : start + _SLOTS_BETWEEN_TIME_CHECKS], start)
                found += [id for id, text in texts if search(text, concurrent=False, timeout=_REGEX_SECONDS_A_SLOT)]
                if monotonic() > deadline:
                    raise TimeoutError
        except regex.error as error:
            raise TokviewError(f"that is not a valid regex: {error}") from None
        except TimeoutError:
            raise TokviewError("that regex takes too long") from None
        return found

    def narrowed(
        self, ids: Sequence[int], audit: Audit | None, statuses: Sequence[Status], script: str | None, order: Order
    ) -> Sequence[int]:
        if audit and statuses:
            wanted_statuses = set(map(STATUSES.index, statuses))
            ids = [id for id in ids if audit.statuses[id] in wanted_statuses]
        if script:
            wanted_script = SCRIPTS.index(script)
            scripts = self.scripts
            ids = [id for id in ids if scripts[id] == wanted_script]
        if order == "length":
            lengths = list(map(len, self.all_bytes))
            return sorted(ids, key=lengths.__getitem__, reverse=True)
        return ids

    def with_padding(self, found: Sequence[int], text: str, scores: TrainingScores) -> Sequence[int]:
        """The rows past the vocabulary hold no text, so only a search for everything, or for their ids, finds them."""
        padding = scores.padding
        if not padding:
            return found
        if not text:
            return range(padding.stop)
        named = Query(text, "auto").id_range(padding.stop)
        return [*found, *range(max(named.start, padding.start), named.stop)]

    def regions(self, count: int, audit: Audit | None, scores: TrainingScores | None = None) -> list[Region]:
        """The id range in `count` equal parts, each with its commonest script."""
        dead = audit.dead_flags() if audit else b""
        regions = []
        for index in range(count):
            start = index * self.size // count
            end = max((index + 1) * self.size // count, start + 1)
            [(script, _)] = Counter(self.scripts[start:end]).most_common(1)
            dead_share = dead.count(1, start, end) / (end - start)
            lowest_score = scores.lowest_between(start, end) if scores else None
            regions.append(Region(start, SCRIPTS[script], dead_share, lowest_score))
        return regions


def _discard(ids_in_order: list[int], id: int) -> None:
    at = bisect_left(ids_in_order, id)
    if at < len(ids_in_order) and ids_in_order[at] == id:
        del ids_in_order[at]
