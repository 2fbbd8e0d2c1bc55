"""What a logger puts before every line, such as `[rank0]:` or a time. In a list that wraps, it lands among the ids."""

import re

from inspector.text.pasted_ids.syntax import STRING

_STRING = re.compile(STRING)
_BRACKET = re.compile(r"[\[({}\)\]]")
_OPENING = "[({"
_WORD = re.compile(r"\S+")
_DIGITS = re.compile(r"[0-9]+")
# Ids have none of these, so a run of ids is never taken for a prefix.
_SIGN_OF_A_PREFIX = re.compile(r"[A-Za-z:|]")
_LONGEST_PREFIX = 300


def without_repeated_prefixes(text: str) -> str:
    r"""A line that goes on with a list, or follows its name, loses the words that it shares with the first line.

    >>> without_repeated_prefixes("10:01 INFO ids: [1, 2,\n10:02 INFO 3]")
    '10:01 INFO ids: [1, 2,\n 3]'
    """
    lines = []
    # The words before the list, on the line where it starts.
    lead: list[str] = []
    depth = 0
    for whole_line in text.split("\n"):
        line = whole_line[_shared_length(lead, whole_line) :]
        lines.append(line)
        was_in_list = depth > 0
        depth, opened_at = _depth_after(line, depth)
        if depth and not was_in_list:
            lead = lead or _shapes(line[:opened_at])
        elif not depth and line.rstrip().endswith((":", "=")):
            lead = _shapes(whole_line)[:-1]
        elif not depth:
            lead = []
    return "\n".join(lines)


def _shapes(text: str) -> list[str]:
    """Its words with each number as 0, since times and line numbers change from line to line."""
    return _DIGITS.sub("0", text[:_LONGEST_PREFIX]).split()


def _shared_length(lead: list[str], line: str) -> int:
    """How many characters at the start of the line repeat the lead. They never end within brackets or with an id."""
    length = 0
    for shape, word in zip(lead, _WORD.finditer(line, 0, _LONGEST_PREFIX)):
        if _shapes(word[0]) != [shape] or shape.endswith(","):
            break
        shared = line[: word.end()]
        depth, _ = _depth_after(shared, 0)
        if not depth and not word[0].isdecimal() and _SIGN_OF_A_PREFIX.search(shared):
            length = word.end()
    return length


def _depth_after(line: str, depth: int) -> tuple[int, int]:
    """How many brackets are open after the line, and where in it the last outermost one opened."""
    opened_at = 0
    without_strings = _STRING.sub(lambda string: " " * len(string[0]), line)
    for bracket in _BRACKET.finditer(without_strings):
        if bracket[0] not in _OPENING:
            depth = max(depth - 1, 0)
            continue
        if not depth:
            opened_at = bracket.start()
        depth += 1
    return depth, opened_at
