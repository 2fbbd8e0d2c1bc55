"""Whole texts around a fragment, to try as its witness. Entries and their parts have one character for each byte."""

import unicodedata
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from inspector.analysis.vocab.audit import fragments
from inspector.analysis.vocab.audit.fragments import Stretch, entry_of, stretch_of, text_of
from inspector.engine.merge_table import MergeTable
from inspector.engine.vocabulary import Vocabulary

_TRIED_OF_EACH_SORT = 2
# Some splits name this range, from kana to Han, in so many words.
_FIRST_KANA = "\u3040"
_LAST_HAN = "\u9fa5"


class Completer:
    """Tries every character that fits. That suits any model, and proves nothing."""

    def texts_around(self, entry: str, stretch: Stretch, limit: int) -> Iterator[str]:
        """With characters of as many sorts as can be had among the first `limit` on each side."""
        beginnings = islice(self._beginnings(entry, stretch.head), limit)
        for beginning in _varied(beginnings, after=stretch.head):
            # If the entry is the middle of a character, what is missing at its end depends on the beginning.
            tail = (stretch_of(beginning + entry) or stretch).tail
            endings = islice(self._endings(entry, beginning, tail), limit)
            for ending in _varied(endings, before=tail):
                yield text_of(beginning + entry + ending)

    def proves_impossible(self, entry: str, stretch: Stretch) -> bool:
        return False

    def _beginnings(self, entry: str, head: str) -> Iterable[str]:
        """Bytes that start the entry's first character."""
        characters = fragments.characters_ending_with(head) if head else ""
        if not characters:
            return [""]
        return (entry_of(char).removesuffix(head) for char in characters)

    def _endings(self, entry: str, beginning: str, tail: str) -> Iterable[str]:
        """Bytes that finish the last character of `beginning + entry`."""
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
    """

    def __init__(self, table: MergeTable) -> None:
        self._table = table
        self._stay_apart = cache(self._merging_keeps_apart)
        # The tokens that can carry on a character that was begun before them, and those that can leave one unfinished.
        self._followers = []
        self._leaders = []
        outside_ascii = [entry for entry in table.entry_ids if not entry.isascii()]
        for entry in sorted(outside_ascii, key=len):
            stretch = stretch_of(entry)
            if stretch is None:
                continue
            if stretch.head:
                self._followers.append(entry)
            if stretch.tail or stretch.head == entry:
                self._leaders.append(entry)

    def _merging_keeps_apart(self, left: str, right: str) -> bool:
        return self._table.merged(list(left + right)) == [left, right]

    def proves_impossible(self, entry: str, stretch: Stretch) -> bool:
        if next(self._beginnings(entry, stretch.head), None) is None:
            return True
        return next(self._endings(entry, "", stretch.tail), None) is None

    def _beginnings(self, entry: str, head: str) -> Iterator[str]:
        is_all_continuations = entry == head

        def links_before(first: _Link) -> Iterator[_Link]:
            # A space after it insists that the character is whole. But this entry may be the middle of its character.
            may_go_on = is_all_continuations and first.unfinished.endswith(entry)
            rest = first.unfinished if may_go_on else first.unfinished + " "
            for leader in self._leaders:
                stretch = stretch_of(leader + rest)
                if stretch and self._stay_apart(leader, first.token):
                    yield _Link(leader, stretch.head)

        for chain in _chains(_Link(entry, head), links_before):
            yield "".join(reversed(chain))

    def _endings(self, entry: str, beginning: str, tail: str) -> Iterator[str]:
        def links_after(last: _Link) -> Iterator[_Link]:
            for follower in self._followers:
                stretch = stretch_of(last.unfinished + follower)
                if stretch and self._stay_apart(last.token, follower):
                    yield _Link(follower, stretch.tail)

        if stretch_of(beginning + entry):
            yield from map("".join, _chains(_Link(entry, tail), links_after))


def completer_for(vocabulary: Vocabulary) -> Completer:
    table = vocabulary.merges
    # With marks, a token's symbols depend on its place in the word, so two neighbours cannot be judged alone.
    if table is None or table.model.continuing or table.model.word_end:
        return Completer()
    return MergeCompleter(table)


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
