"""Finds any of thousands of fixed strings, with no giant pattern to compile."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator


def _class_of(chars: Iterable[str]) -> str:
    body = re.escape("".join(sorted(set(chars))))
    return f"[{body}]" if body else "(?!)"


class Literals:
    def __init__(self, strings: Collection[str]) -> None:
        self._strings = strings
        lengths = defaultdict(set)
        for string in strings:
            lengths[string[:2]].add(len(string))
        self._lengths = {opening: sorted(sizes, reverse=True) for opening, sizes in lengths.items()}
        pairs = [opening for opening in lengths if len(opening) == 2]
        singles = _class_of(opening for opening in lengths if len(opening) == 1)
        firsts = _class_of(opening[0] for opening in lengths if opening)
        self._openings = re.compile(f"{firsts}(?:(?={_class_of(pair[1] for pair in pairs)})|(?<={singles}))")

    def find(self, text: str, *, overlapping: bool = False) -> Iterator[tuple[int, str]]:
        """The longest string at each place, from left to right.

        >>> list(Literals({"ab", "abc", "c"}).find("abcc"))
        [(0, 'abc'), (3, 'c')]
        """
        at = 0
        while opening := self._openings.search(text, at):
            start = opening.start()
            at = start + 1
            for length in (*self._lengths.get(text[start : start + 2], ()), 1):
                if (string := text[start : start + length]) in self._strings:
                    yield start, string
                    at = at if overlapping else start + len(string)
                    break
