"""Many short strings, held as one. A page of text needs a few hundred of a vocabulary's 150,000 entries."""

from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import overload

from inspector.errors import TokviewError


class Strings(Sequence[str]):
    """A string is cut out when it is asked for. The first use of them all makes a list, which is kept.

    >>> strings = Strings.of(["in", "", "the"])
    >>> strings.text, list(strings.edges)
    ('inthe', [0, 2, 2, 5])
    >>> strings[2], strings[:2]
    ('the', ['in', ''])
    """

    def __init__(self, text: str, edges: "array[int]") -> None:
        self.text = text
        self.edges = edges

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        if isinstance(strings, Strings):
            return strings
        edges = accumulate(map(len, strings), initial=0)
        return cls("".join(strings), array("I", edges))

    @cached_property
    def as_list(self) -> list[str]:
        text = self.text
        edges = self.edges.tolist()
        # Strings that overlap could fill any memory.
        if edges != sorted(edges):
            raise TokviewError("its stored entries are corrupt")
        return [text[start:end] for start, end in pairwise(edges)]

    def __len__(self) -> int:
        return len(self.edges) - 1

    @overload
    def __getitem__(self, at: int) -> str: ...

    @overload
    def __getitem__(self, at: slice) -> list[str]: ...

    def __getitem__(self, at: int | slice) -> str | list[str]:
        if isinstance(at, slice) or at < 0:
            return self.as_list[at]
        return self.text[self.edges[at] : self.edges[at + 1]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.as_list)

    def __contains__(self, string: object) -> bool:
        return string in self.as_list

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Strings):
            return self.text == other.text and self.edges == other.edges
        return isinstance(other, list) and self.as_list == other


def listed(strings: Sequence[str]) -> Sequence[str]:
    """For a loop that reads very many by their places, which a list does several times as fast."""
    return strings.as_list if isinstance(strings, Strings) else strings
