"""Whole texts around a fragment, to try as its witness. Entries and their parts have one character for each byte."""

import unicodedata
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from inspector.analysis.vocab.audit import fragments, steps
from inspector.analysis.vocab.audit.fragments import Stretch, entry_of, stretch_of, text_of
from inspector.engine.merge_table import MergeTable
from inspector.engine.tokenizer import Tokenizer

_TRIED_OF_EACH_SORT = 2
# Some splits name this range, from kana to Han, in so many words.
_FIRST_KANA = "\u3040"
_LAST_HAN = "\u9fa5"


class Completions(NamedTuple):
    """Characters that might complete one end of a fragment, and the text that then has to stand beside them."""

    before: str
    characters: str
    after: str


class Completer:
    """Tries every character that fits. That suits any model, and rules none out."""

    def texts_around(self, entry: str, stretch: Stretch, limit: int) -> Iterator[str]:
        """With characters of as many sorts as can be had among the first `limit` on each side."""
        data = "".join(stretch)
        beginnings = islice(self._beginnings(entry, stretch.head), limit)
        for beginning in _varied(beginnings, after=stretch.head):
            begun = stretch_of(beginning + data)
            if begun is None:
                continue
            # If the entry is the middle of a character, what is missing at its end depends on the beginning.
            endings = islice(self._endings(entry, begun.tail), limit)
            for ending in _varied(endings, before=begun.tail):
                yield text_of(beginning + data + ending)

    def rules_out_all(self, entry: str, stretch: Stretch) -> bool:
        return False

    def of_head(self, entry: str, stretch: Stretch) -> list[Completions]:
        """All the ways to complete the head, less those that never leave the entry a token of its own."""
        return [Completions("", fragments.characters_ending_with(stretch.head), text_of(stretch.middle))]

    def of_tail(self, entry: str, stretch: Stretch) -> list[Completions]:
        return [Completions(text_of(stretch.middle), fragments.characters_starting_with(stretch.tail), "")]

    def _beginnings(self, entry: str, head: str) -> Iterable[str]:
        """Bytes that start the entry's first character."""
        characters = fragments.characters_ending_with(head) if head else ""
        if not characters:
            return [""]
        return (entry_of(char).removesuffix(head) for char in characters)

    def _endings(self, entry: str, tail: str) -> Iterable[str]:
        """Bytes that finish its last character."""
        characters = fragments.characters_starting_with(tail) if tail else ""
        if not characters:
            return [""]
        return (entry_of(char).removeprefix(tail) for char in characters)


class _Link(NamedTuple):
    """A token in a chain, and the part of a character that is still unfinished beyond it."""

    token: str
    unfinished: str


class MergeCompleter(Completer):
    """For BPE, tries only the completions that leave the fragment a token of its own.

    A row of tokens can be the result of merging exactly when each two neighbours, merged alone, stay as they are (see
    `bpe.merge_in_windows`). So the ways to complete a fragment are chains of such neighbours, and if there is no chain
    there is no witness. The fragment e6 98 needs a next token that starts with one more byte. If e6 98 merges with
    every such token, it is never left standing.

    An end-of-word mark is part of its token's last symbol, so the rule holds with marks too. No token follows one.
    """

    def __init__(self, table: MergeTable) -> None:
        self._table = table
        self._word_end = table.model.word_end
        self._stay_apart = cache(self._merging_keeps_apart)
        # The tokens that can carry on a character that was begun before them, and those that can leave one unfinished.
        # Each of the latter is listed with its part of that character.
        self._followers = []
        self._leaders = {}
        outside_ascii = [entry for entry in table.entry_ids if not entry.isascii()]
        for entry in sorted(outside_ascii, key=len):
            stretch = stretch_of(self._unmarked(entry))
            if stretch is None:
                continue
            if stretch.head:
                self._followers.append(entry)
            if not self._ends_word(entry) and (stretch.tail or stretch.head == entry):
                self._leaders[entry] = stretch.tail or entry

    def _unmarked(self, entry: str) -> str:
        return entry.removesuffix(self._word_end)

    def _ends_word(self, entry: str) -> bool:
        return self._unmarked(entry) != entry

    def _merging_keeps_apart(self, left: str, right: str) -> bool:
        symbols = self._table.entry_symbols(left) + self._table.entry_symbols(right)
        return self._table.merged(symbols) == [left, right]

    def rules_out_all(self, entry: str, stretch: Stretch) -> bool:
        if next(self._beginnings(entry, stretch.head), None) is None:
            return True
        return next(self._endings(entry, stretch.tail), None) is None

    def of_head(self, entry: str, stretch: Stretch) -> list[Completions]:
        """A neighbour is in the entry's piece, so the whole characters that it holds are too."""
        by_neighbour: defaultdict[str, set[str]] = defaultdict(set)
        for link in self._links_before(_Link(entry, stretch.head)):
            ending = self._leaders[link.token] + stretch.head
            if ending[0] in fragments.CONTINUATIONS:
                by_neighbour[""].update(fragments.characters_ending_with(ending))
            elif _leads_somewhere(link, self._links_before):
                by_neighbour[text_of(link.token)].add(text_of(ending))
        middle = text_of(stretch.middle)
        return [Completions(before, "".join(sorted(found)), middle) for before, found in by_neighbour.items()]

    def of_tail(self, entry: str, stretch: Stretch) -> list[Completions]:
        """The same. If the neighbour leaves a character unfinished in turn, the choice is for that character."""
        by_text_before: defaultdict[str, set[str]] = defaultdict(set)
        for link in self._links_after(_Link(entry, stretch.tail)):
            text = text_of(stretch.middle + stretch.tail + self._unmarked(link.token))
            if not link.unfinished:
                by_text_before[text[:-1]].add(text[-1])
            elif _leads_somewhere(link, self._links_after):
                by_text_before[text].update(fragments.characters_starting_with(link.unfinished))
        return [Completions(before, "".join(sorted(found)), "") for before, found in by_text_before.items()]

    def _beginnings(self, entry: str, head: str) -> Iterator[str]:
        links_before = partial(self._links_before, middle=entry if entry == head else None)
        for chain in _chains(_Link(entry, head), links_before):
            yield "".join(reversed(chain))

    def _endings(self, entry: str, tail: str) -> Iterator[str]:
        for chain in _chains(_Link(entry, tail), self._links_after):
            yield self._unmarked("".join(chain))

    def _links_before(self, first: _Link, middle: str | None = None) -> Iterator[_Link]:
        """`middle` is the fragment itself if it is all continuation bytes, and so need not end its character."""
        may_go_on = middle is not None and first.unfinished.endswith(middle)
        # A space after it insists that the character is whole.
        rest = first.unfinished if may_go_on else first.unfinished + " "
        for leader in self._leaders:
            stretch = stretch_of(leader + rest)
            if stretch and self._stay_apart(leader, first.token):
                yield _Link(leader, stretch.head)

    def _links_after(self, last: _Link) -> Iterator[_Link]:
        if self._ends_word(last.token):
            return
        for follower in self._followers:
            stretch = stretch_of(last.unfinished + self._unmarked(follower))
            if stretch and self._stay_apart(last.token, follower):
                yield _Link(follower, stretch.tail)


def completer_for(tokenizer: Tokenizer) -> Completer:
    table = tokenizer.vocabulary.merges
    # Where `##` marks entries, one entry can stand for two rows of symbols.
    if table is None or table.model.continuing or steps.cuts_characters(tokenizer.spec):
        return Completer()
    return MergeCompleter(table)


def all_neighbours_have_slots(tokenizer: Tokenizer) -> bool:
    """A byte or a merge with no slot can stand beside a fragment without being a token, and the chains miss that."""
    table = tokenizer.vocabulary.merges
    if table is None or not steps.has_every_byte(tokenizer) or not table.columns:
        return False
    return all(byte + table.model.word_end in table.entry_ids for byte in fragments.CONTINUATIONS)


def _leads_somewhere(start: _Link, next_links: Callable[[_Link], Iterator[_Link]]) -> bool:
    return next(_chains(start, next_links), None) is not None


def _chains(start: _Link, next_links: Callable[[_Link], Iterator[_Link]]) -> Iterator[list[str]]:
    """The tokens on each way from `start` to where nothing is unfinished. Breadth first, so the shortest come first."""
    if not start.unfinished:
        yield []
        return
    seen = {start}
    queue: deque[tuple[_Link, list[str]]] = deque([(start, [])])
    while queue:
        reached, chain = queue.popleft()
        for link in next_links(reached):
            if not link.unfinished:
                yield [*chain, link.token]
            elif link not in seen:
                seen.add(link)
                queue.append((link, [*chain, link.token]))


def _varied(completions: Iterable[str], *, before: str = "", after: str = "") -> Iterator[str]:
    """Only the first few of each sort, as far as a split or a normaliser can tell the characters apart."""
    seen: Counter[tuple[object, ...]] = Counter()
    for completion in completions:
        text = text_of(before + completion + after)
        categories = tuple(map(unicodedata.category, text))
        sort = (categories, unicodedata.is_normalized("NFKC", text), _FIRST_KANA <= text <= _LAST_HAN)
        seen[sort] += 1
        if seen[sort] <= _TRIED_OF_EACH_SORT:
            yield completion
