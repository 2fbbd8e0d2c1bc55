"""Finds any of thousands of fixed strings, with no giant pattern to compile.

A small pattern finds the places whose first two characters could open a string. At each, the few lengths that strings
with that opening have are tried, by looking the text up.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

_OPENING_LENGTH = 2


def _class_of(chars: Iterable[str]) -> str:
    body = re.escape("".join(sorted(set(chars))))
    if not body:
        return "(?!)"
    return f"[{body}]"


def _pattern_for(openings: Collection[str]) -> re.Pattern[str]:
    """Matches the first character of each opening, and at some other places too."""
    firsts = []
    seconds = []
    whole_strings = []
    for opening in filter(None, openings):
        firsts.append(opening[0])
        if len(opening) == 1:
            whole_strings.append(opening)
        else:
            seconds.append(opening[1])
    goes_on = f"(?={_class_of(seconds)})"
    is_whole = f"(?<={_class_of(whole_strings)})"
    return re.compile(f"{_class_of(firsts)}(?:{goes_on}|{is_whole})")


class Literals:
    def __init__(self, strings: Collection[str]) -> None:
        self._strings = strings
        lengths = defaultdict(set)
        for string in strings:
            lengths[string[:_OPENING_LENGTH]].add(len(string))
        self._lengths = {opening: sorted(sizes, reverse=True) for opening, sizes in lengths.items()}
        self._openings = _pattern_for(lengths)

    def find(self, text: str, *, overlapping: bool = False) -> Iterator[tuple[int, str]]:
        """The longest string at each place, from left to right.

        >>> list(Literals({"ab", "abc", "c"}).find("abcc"))
        [(0, 'abc'), (3, 'c')]
        """
        at = 0
        while found := self._openings.search(text, at):
            start = found.start()
            at = start + 1
            opening = text[start : start + _OPENING_LENGTH]
            # A string of one character is filed under that alone, so its length is always tried, last.
            for length in (*self._lengths.get(opening, ()), 1):
                string = text[start : start + length]
                if string in self._strings:
                    yield start, string
                    if not overlapping:
                        at = start + len(string)
                    break
