"""Searching, filtering and sorting the slots of a vocabulary."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, compress, repeat
from operator import contains
from time import monotonic
from typing import Literal, NamedTuple

import regex

from inspector.analysis.vocab.audit import Audit, Status
from inspector.analysis.vocab.audit.statuses import STATUSES
from inspector.analysis.vocab.scripts import SCRIPTS, script_indexes
from inspector.engine.alphabet import unspell
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError

SearchBy = Literal["auto", "text", "id", "hex", "spelling", "regex"]
Order = Literal["id", "length"]

_HEX = re.compile(r"(?:(?:0x|\\x)?[0-9a-f]{2}[ ,]*)+", re.IGNORECASE)
_IDS = re.compile(r"#?(\d{1,9})(?:(?:-|\.\.)(\d{1,9}))?", re.ASCII)
# No slot holds this, since a text search is for UTF-8.
_GAP = b"\xff\xfe\xff"
_REGEX_SECONDS = 2
_FEW_HITS = 20_000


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


class SearchTables(NamedTuple):
    all_bytes: list[bytes]
    id_of: dict[bytes, int]
    scripts: bytes
    haystack: tuple[bytes, list[int]]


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
        model, entry = self.tokenizer.spec.model, self._vocabulary.entry
        twins = [id for id in range(self.size) if entry(id).startswith(model.continuing)] if model.continuing else []
        lesser = {*twins, *self._vocabulary.fallback_bytes}
        order = [*lesser, *(id for id in range(self.size) if id not in lesser)]
        return {data: id for id in order if (data := self.all_bytes[id])}

    @cached_property
    def scripts(self) -> bytes:
        return script_indexes(self.all_bytes)

    @cached_property
    def _haystack(self) -> tuple[bytes, list[int]]:
        return _GAP.join(self.all_bytes), list(accumulate((len(b) + len(_GAP) for b in self.all_bytes), initial=0))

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
        made = vocabulary.merge_that_makes(id)
        parents = (vocabulary.bytes_of_entry(made.left), vocabulary.bytes_of_entry(made.right)) if made else None
        data, spelling = vocabulary.bytes_of(id), vocabulary.spelling(id)
        return Slot(id, parents, data, spelling, vocabulary.rank(id), vocabulary.score(id))

    def _holding(self, needle: bytes) -> list[int]:
        haystack, starts = self._haystack
        if b"\xff" in needle or b"\xfe" in needle or haystack.count(needle) > _FEW_HITS:
            operand = needle[0] if len(needle) == 1 else needle
            return list(compress(range(self.size), map(contains, self.all_bytes, repeat(operand))))
        places = (found.start() for found in re.finditer(re.escape(needle), haystack))
        return list(dict.fromkeys([bisect_right(starts, place) - 1 for place in places]))

    def _matching(self, expression: str) -> list[int]:

        deadline = monotonic() + _REGEX_SECONDS
        try:
            search = regex.compile(expression).search
            found: list[int] = []
            for start in range(0, self.size, 1000):
                texts = enumerate(self._texts[start : start + 1000], start)
                found += [id for id, text in texts if search(text, concurrent=False, timeout=0.05)]
                if monotonic() > deadline:
                    raise TimeoutError
        except regex.error as error:
            raise TokviewError(f"that is not a valid regex: {error}") from None
        except TimeoutError:
            raise TokviewError("that regex takes too long") from None
        return found

    def _needles(self, query: str, by: SearchBy) -> list[bytes]:
        model, needles = self.tokenizer.spec.model, []
        if by in ("auto", "text"):
            needles.append(query.encode())
        if by in ("auto", "spelling"):
            needles.append((unspell(query) or b"") if model.byte_level else self._vocabulary.bytes_of_entry(query))
        # "face" and "2024" are hex too, but hardly meant so.
        is_hex = _HEX.fullmatch(query) and (
            by == "hex" or (by == "auto" and not query.isalpha() and not query.isdigit())
        )
        if is_hex:
            needles.append(bytes.fromhex(re.sub(r"0[xX]|\\[xX]|,", "", query)))
        elif by == "hex":
            raise TokviewError("hex is pairs of digits, such as e6 98 af")
        return [needle for needle in dict.fromkeys(needles) if needle]

    def search(self, query: str, by: SearchBy = "auto") -> Sequence[int]:
        """The ids that fit, exact hits first. With "auto" a query is tried every way, and /…/ is a regex."""
        if not query:
            return range(self.size)
        if by == "regex" or (by == "auto" and len(query) > 2 and query[0] == query[-1] == "/" and query.strip("/")):
            return self._matching(query if by == "regex" else query[1:-1])
        numbers = _IDS.fullmatch(query) if by in ("auto", "id") else None
        if by == "id" and not numbers:
            raise TokviewError("an id is a number, or a range such as 100-200")
        exact = list(range(int(numbers[1]), min(int(numbers[2] or numbers[1]) + 1, self.size))) if numbers else []
        if by in ("auto", "spelling") and (id := self._vocabulary.entry_ids.get(query)) is not None:
            exact += [] if self.tokenizer.spec.model.byte_level else [id]
        needles = self._needles(query, by)
        exact = list(dict.fromkeys([*exact, *(self.id_of[needle] for needle in needles if needle in self.id_of)]))
        found = [self._holding(needle) for needle in needles]
        rest = found[0] if len(found) == 1 else sorted(set[int]().union(*found))
        for id in exact:
            if (at := bisect_right(rest, id)) and rest[at - 1] == id:
                del rest[at - 1]
        return exact + rest

    def narrowed(
        self, ids: Sequence[int], audit: Audit | None, statuses: Sequence[Status], script: str | None, order: Order
    ) -> Sequence[int]:
        if audit and statuses:
            wanted = {STATUSES.index(status) for status in statuses}
            ids = [id for id in ids if audit.statuses[id] in wanted]
        if script:
            index, scripts = SCRIPTS.index(script), self.scripts
            ids = [id for id in ids if scripts[id] == index]
        if order == "length":
            return sorted(ids, key=list(map(len, self.all_bytes)).__getitem__, reverse=True)
        return ids

    def regions(self, count: int, audit: Audit | None) -> list[Region]:
        dead = audit.statuses.translate(bytes([s.is_dead for s in STATUSES]).ljust(256, b"\0")) if audit else b""
        regions = []
        for index in range(count):
            first = index * self.size // count
            last = max((index + 1) * self.size // count, first + 1)
            script = Counter(self.scripts[first:last]).most_common(1)[0][0]
            regions.append(Region(first, SCRIPTS[script], dead.count(1, first, last) / (last - first)))
        return regions


class Overlap(NamedTuple):
    """Two vocabularies by their entries' bytes. `shared` pairs the ids."""

    shared: list[tuple[int, int]]
    only_first: list[int]
    only_second: list[int]

    def first(self, limit: int | None) -> "Overlap":
        """With no more than this many in each list."""
        return Overlap(self.shared[:limit], self.only_first[:limit], self.only_second[:limit])

    @property
    def same_ids(self) -> int:
        return sum(first == second for first, second in self.shared)

    @property
    def constant_shift(self) -> int | None:
        """How far the second's ids are from the first's, if that is the same for every shared entry."""
        shifts = {second - first for first, second in self.shared}
        return shifts.pop() if len(shifts) == 1 else None


def overlap(first: Browser, second: Browser, chosen: Callable[[Browser], Iterable[int]]) -> Overlap:
    """Of the slots that are `chosen` on each side, in that order, which the other side has anywhere."""
    ours, theirs = ({data: b.id_of[data] for id in chosen(b) if (data := b.all_bytes[id])} for b in (first, second))
    return Overlap(
        [(id, second.id_of[data]) for data, id in ours.items() if data in second.id_of],
        [id for data, id in ours.items() if data not in second.id_of],
        [id for data, id in theirs.items() if data not in first.id_of],
    )
