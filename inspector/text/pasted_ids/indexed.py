"""What a loop prints: an index and then an id, as in `Token 0: 15496` or `token[0] = 15496`."""

import re
from itertools import pairwise

from inspector.text.pasted_ids.found import UNNAMED, FoundList, LoggedPiece
from inspector.text.pasted_ids.listings import Listed
from inspector.text.pasted_ids.syntax import STRING, Quoted

_NAME = r"\b(?P<name>(?:\w{1,40}_)?(?:token|tok|id|label|mask)s?)"
_INDEX = r"(?P<index>[0-9]{1,9})"
_ID = r"(?P<id>-?[0-9]{1,18})(?!\w|[.:/-][0-9])"
# The piece may follow in quotes, as in  15496 ('Hello')  or  15496 -> "Hello".
_PIECE = rf"(?:[ \t,(=>|-]{{1,8}}(?P<piece>{STRING})\)?)?"
_HEAD = rf"{_NAME}(?: ++#?| *+\[ *+){_INDEX}(?: *+\])? *+[:=] *+(?:id[ :=]++)?+"
_NAMED_ENTRY = re.compile(f"{_HEAD}{_ID}{_PIECE}", re.IGNORECASE)
_ENTRY_WITHOUT_ID = re.compile(f"{_HEAD}(?!{_ID})", re.IGNORECASE)
# With no name, as in  0: 15496  or  [0] 15496.
_BARE_ENTRY = re.compile(rf"^(?P<name>) *+\[?{_INDEX}(?:\]:?|:)[ \t]++{_ID}{_PIECE} *$", re.MULTILINE)
_ANOTHER_NUMBER = re.compile(r"[ \t,;]++-?[0-9]++(?![\w.])")
# Loops count from 0 or from 1.
_LATEST_START = 1

_Entry = re.Match[str]


def indexed_lists_in(text: str) -> Listed:
    """An index that is no higher than the one before it starts a row.

    >>> [row.numbers for row in indexed_lists_in("id[0]=5 id[1]=6 id[0]=7").found]
    [[5, 6], [7]]
    """
    entries = _entries(text)
    rows: list[list[_Entry]] = []
    latest_rows: dict[str, list[_Entry]] = {}
    rest = []
    end = 0
    for entry in entries:
        row = latest_rows.get(entry["name"])
        if row is None or _index(entry) <= _index(row[-1]):
            row = []
            rows.append(row)
            latest_rows[entry["name"]] = row
        row.append(entry)
        rest.append(text[end : entry.start()])
        end = entry.end()
    rest.append(text[end:])
    if not rows:
        return Listed([], text)
    without_id = {(entry["name"], _index(entry)) for entry in _ENTRY_WITHOUT_ID.finditer(text)}
    return Listed([_as_list(row, without_id) for row in rows], "\n".join(rest))


def _entries(text: str) -> list[_Entry]:
    # Among other lines, `0:` is more likely a process's rank.
    if _BARE_ENTRY.match(text.lstrip()) and not _BARE_ENTRY.sub("", text).strip():
        return list(_BARE_ENTRY.finditer(text))
    entries = list(_NAMED_ENTRY.finditer(text))
    # In `ids[0]: 15496 995`, the index is that of a whole row.
    names_of_rows = {entry["name"] for entry in entries if _ANOTHER_NUMBER.match(text, entry.end())}
    return [entry for entry in entries if entry["name"] not in names_of_rows]


def _index(entry: _Entry) -> int:
    return int(entry["index"])


def _as_list(row: list[_Entry], without_id: set[tuple[str, int]]) -> FoundList:
    ids = [int(entry["id"]) for entry in row]
    pieces = []
    if all(entry["piece"] for entry in row):
        pieces = [LoggedPiece(Quoted(entry["piece"]).value(), id) for entry, id in zip(row, ids)]
    return FoundList(row[0]["name"] or UNNAMED, ids, pieces, _flaw_of(row, without_id))


def _flaw_of(row: list[_Entry], without_id: set[tuple[str, int]]) -> str:
    """`Token 15496: 3` is more likely an id and its count. Only indexes that run on tell the two apart."""
    indexes = list(map(_index, row))
    if len(row) == 1 and indexes[0] > _LATEST_START:
        return f"in {row[0][0]!r} it is unclear which number is the id; paste the lines around it too"
    for index, following in pairwise(indexes):
        if following != index + 1:
            return f"the indexes jump from {index} to {following}, so some ids are missing; print them all"
    for index in (indexes[0] - 1, indexes[-1] + 1):
        if (row[0]["name"], index) in without_id:
            return f"no id follows the index {index}"
    return ""
