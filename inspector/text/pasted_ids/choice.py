"""Which of a paste's lists are the ids, and which go beside them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from inspector.errors import TokviewError
from inspector.text.pasted_ids.found import (
    DOUBTFUL,
    IGNORE_INDEX,
    LOG_TAGS,
    LOOSE_NUMBERS,
    TUPLES,
    UNNAMED,
    FoundList,
    LoggedPiece,
    Role,
    role_of,
)
from inspector.text.pasted_ids.indexed import indexed_lists_in
from inspector.text.pasted_ids.listings import LISTING, listings_in
from inspector.text.pasted_ids.lists import lists_in, not_an_id
from inspector.text.pasted_ids.prefixes import without_repeated_prefixes
from inspector.text.pasted_ids.syntax import parse
from inspector.text.pasted_ids.tables import with_cells_named

# Colours, with or without the ESC that a paste may lose, and the head of TensorFlow's repr.
_NOISE = re.compile(r"[\x1b␛]\[[0-9;]*m|<tf\.Tensor: shape=\([0-9, ]*\), dtype=\w+, numpy=")
# np.int64(7) and tensor(7, device='cuda:0').
_WRAPPED_NUMBER = re.compile(r"\b(?:(?:np|numpy)\.u?int\d+|tensor)\((-?[0-9]{1,18})(?:, \w+=[\w:.']+)*\)")
_NUMBER = re.compile(r"-?[0-9]{1,18}")
_BARE_WORD = re.compile(r"[^\s,;]+")
_LEADING_LABEL = re.compile(r"\A\s*+[A-Za-z_ ]+[:=]")
# A request's prompt and its reply are read together.
_PROMPTS = ("prompt_token_ids", "prompt token ids")
_REPLIES = ("token_ids", "output_token_ids")
_NAMES_LISTED = 8
_NUMBERS_QUOTED = 4

# The rows that go by each name.
_Lists = dict[str, list[FoundList]]


class PastedRow(NamedTuple):
    name: str
    # Empty if the paste has only pieces, and the other way about.
    ids: list[int]
    pieces: list[LoggedPiece]
    labels: list[int] | None = None
    mask: list[int] | None = None
    # For each token, 1 if it is trained on.
    loss_mask: list[int] | None = None

    @property
    def length(self) -> int:
        return len(self.ids or self.pieces)


class Pasted(NamedTuple):
    rows: list[PastedRow]
    # Which list was taken and which were left out, as sentences. Empty if there was nothing to choose.
    note: str
    # Of all the lists that could be asked for.
    names: list[str]


class UnclearPaste(TokviewError):
    """It takes the user to say which list is meant."""

    def __init__(self, cause: str, names: list[str]) -> None:
        super().__init__(cause, names)
        self.cause = cause
        self.names = names

    def __str__(self) -> str:
        return f"{self.cause}: {_listed(self.names)}"


def parse_paste(text: str, wanted: str | None = None) -> Pasted:
    """Every row of the list that is `wanted`, or else of the one that is plainly the ids.

    >>> parse_paste("stop_token_ids=[50256, 198], prompt_token_ids: [17250]").note
    'Read prompt_token_ids. Left out: stop_token_ids.'
    """
    text = _NOISE.sub("", text).replace("\r\n", "\n")
    found = _all_lists(text)
    lists: _Lists = {}
    for each in found:
        lists.setdefault(each.name, []).append(each)
    lists = {name: rows for name, rows in lists.items() if _has_content(rows)}
    if wanted is None:
        taken = _plainly_the_ids(lists, text)
    elif wanted in lists:
        taken = [wanted]
    else:
        raise TokviewError(f"the paste has no list called {wanted!r}; it has {_listed(lists) or 'none'}")
    if not taken:
        return Pasted([PastedRow(UNNAMED, [], [])], "", [])

    rows = [each for each in found if each.name in taken]
    for number, row in enumerate(rows, 1):
        if row.flaw:
            raise TokviewError(f"row {number}: {row.flaw}" if len(rows) > 1 else row.flaw)
    companions = _Companions(rows, found, taken)
    pasted_rows = [companions.row(at) for at in range(len(rows))]
    return Pasted(pasted_rows, _note(lists, taken, companions.names), list(lists))


def _all_lists(text: str) -> list[FoundList]:
    listed, rest = listings_in(text)
    indexed, rest = indexed_lists_in(_WRAPPED_NUMBER.sub(r"\1", rest))
    rest = without_repeated_prefixes(with_cells_named(rest))
    found = lists_in(parse(rest))
    if listed:
        # llama.cpp's log also has the start of the whole vocabulary, as strings.
        return listed + indexed + [each for each in found if each.numbers]
    if indexed:
        return indexed + found
    if not _has_content(_certain(found)) and "[" in rest:
        # The list may be inside a string, as in a log that is itself JSON.
        found = lists_in(parse(rest, with_strings=False))
    if _has_content(_certain(found)):
        return found
    return _for_want_of_a_list(found, rest)


def _certain(found: list[FoundList]) -> list[FoundList]:
    return [each for each in found if each.name not in DOUBTFUL]


def _for_want_of_a_list(found: list[FoundList], text: str) -> list[FoundList]:
    """Tuples are then the ids, or tags if there is nothing else, or else the whole text must be."""
    names = {each.name for each in found}
    if TUPLES in names:
        return _as_unnamed(found, TUPLES)
    if LOG_TAGS in names and LOOSE_NUMBERS not in names:
        return _as_unnamed(found, LOG_TAGS)
    if found and "[" in text:
        return found
    return [FoundList(UNNAMED, _bare_ids(text), [])]


def _as_unnamed(found: list[FoundList], name: str) -> list[FoundList]:
    return [each._replace(name=UNNAMED) if each.name == name else each for each in found]


def _has_content(rows: Iterable[FoundList]) -> bool:
    return any(row.length or row.flaw for row in rows)


def _bare_ids(text: str) -> list[int]:
    """Ids with no square brackets, such as `ids: (1, 2)`."""
    unlabelled = _LEADING_LABEL.sub("", text)
    words = _BARE_WORD.findall(unlabelled.strip().strip("(){}[]`"))
    for word in words:
        if not _NUMBER.fullmatch(word):
            raise TokviewError(not_an_id(word))
    return list(map(int, words))


def _plainly_the_ids(lists: _Lists, text: str) -> list[str]:
    if not lists:
        return []
    candidates = _likeliest(lists)
    if not candidates:
        # A mask or the like is read only if it is all that was pasted.
        if len(lists) == 1 and text.lstrip().startswith(tuple(lists)):
            return list(lists)
        raise UnclearPaste("no list in the paste looks like a text's ids", list(lists))
    first, *others = candidates
    if all(_contents(lists[name]) == _contents(lists[first]) for name in others):
        return [first]
    if all(name in _PROMPTS + _REPLIES for name in candidates):
        return candidates
    raise UnclearPaste("the paste has several lists that could be the ids", candidates)


def _likeliest(lists: _Lists) -> list[str]:
    """Numbers that are called ids, else tokens, else numbers under some other name, else labels."""
    called_ids = []
    tokens = []
    unknown = []
    labels = []
    for name, rows in lists.items():
        role = role_of(name)
        has_pieces = any(row.pieces for row in rows)
        has_only_pieces = has_pieces and not any(row.numbers for row in rows)
        if name == LISTING or (role is Role.IDS and not has_only_pieces):
            called_ids.append(name)
        elif role is Role.LABELS:
            labels.append(name)
        elif role is Role.IDS or (role is Role.UNKNOWN and has_pieces and name != UNNAMED):
            tokens.append(name)
        elif role is Role.UNKNOWN:
            unknown.append(name)
    if labels and unknown and _shape(lists[labels[0]]) != _shape(lists[unknown[0]]):
        unknown += labels
    return called_ids or tokens or unknown or labels


def _contents(rows: list[FoundList]) -> list[object]:
    return [row.numbers or row.pieces for row in rows]


def _shape(rows: list[FoundList]) -> list[int]:
    return [row.length for row in rows]


class _Companions:
    """Pairs the rows of ids with those of labels, masks and pieces."""

    def __init__(self, rows: list[FoundList], found: list[FoundList], taken: list[str]) -> None:
        self._rows = rows
        # Of the lists that found a place beside every row of theirs.
        self.names: list[str] = []
        self._numbers: dict[Role, dict[int, FoundList]] = {}
        self._pieces: dict[int, FoundList] = {}
        for name, places in _places_by_name(found, taken).items():
            self._pair(name, places)

    def _pair(self, name: str, places: list[tuple[int, FoundList]]) -> None:
        if len(places) == len(self._rows):
            beside = {at: each for at, (_, each) in enumerate(places)}
        else:
            # Only some rows have one, so each goes with the ids before it.
            beside = dict(places)
        fits = all(at >= 0 and each.length == self._rows[at].length and not each.flaw for at, each in beside.items())
        if not fits or len(beside) < len(places):
            return
        role = role_of(name)
        has_numbers = all(each.numbers for each in beside.values() if each.length)
        if has_numbers and role in (Role.LABELS, Role.ATTENTION_MASK, Role.LOSS_MASK) and role not in self._numbers:
            self._numbers[role] = beside
            self.names.append(name)
        elif not self._pieces and all(self._spells(at, each) for at, each in beside.items()):
            self._pieces = beside
            self.names.append(name)

    def _spells(self, at: int, found: FoundList) -> bool:
        return bool(found.pieces) and found.numbers in ([], self._rows[at].numbers)

    def row(self, at: int) -> PastedRow:
        found = self._rows[at]
        pieces = found.pieces
        if not pieces and at in self._pieces:
            pieces = self._pieces[at].pieces
        labels = self._beside(at, Role.LABELS)
        if role_of(found.name) is Role.LABELS and set(found.numbers) == {IGNORE_INDEX}:
            # These stand for themselves, so that it is said that nothing is trained.
            labels = found.numbers
        mask = self._beside(at, Role.ATTENTION_MASK)
        return PastedRow(found.name, found.numbers, pieces, labels, mask, self._beside(at, Role.LOSS_MASK))

    def _beside(self, at: int, role: Role) -> list[int] | None:
        found = self._numbers.get(role, {}).get(at)
        return found.numbers if found else None


def _places_by_name(found: list[FoundList], taken: list[str]) -> dict[str, list[tuple[int, FoundList]]]:
    """Each other list, with the index of the last row of ids before it."""
    places: dict[str, list[tuple[int, FoundList]]] = {}
    at = -1
    for each in found:
        if each.name in taken:
            at += 1
        else:
            places.setdefault(each.name, []).append((at, each))
    return places


def _note(lists: _Lists, taken: list[str], companions: list[str]) -> str:
    sentences = []
    beside = [name for name in companions if name in lists]
    if len(lists) > 1:
        with_them = f", with {_listed(beside)}" if beside else ""
        sentences.append(f"Read {' and '.join(taken)}{with_them}.")
    left_out = [_with_reason(name, lists[name]) for name in lists if name not in taken and name not in beside]
    if left_out:
        sentences.append(f"Left out: {_listed(left_out)}.")
    if any(_is_cut_short(lists[name]) for name in taken):
        sentences.append("A list lacks a bracket, so part of it may be missing.")
    return " ".join(sentences)


def _is_cut_short(rows: list[FoundList]) -> bool:
    return any(row.is_cut_short for row in rows)


def _with_reason(name: str, rows: list[FoundList]) -> str:
    if name in DOUBTFUL:
        return f"{name} ({_first_numbers(rows)})"
    if role_of(name) in (Role.LABELS, Role.ATTENTION_MASK, Role.LOSS_MASK):
        return f"{name} (does not line up with the ids)"
    return name


def _first_numbers(rows: list[FoundList]) -> str:
    """Each once, since a process id stands on every line."""
    numbers: dict[int, None] = {}
    for row in rows:
        numbers |= dict.fromkeys(row.numbers)
    shown = ", ".join(map(str, list(numbers)[:_NUMBERS_QUOTED]))
    if len(numbers) > _NUMBERS_QUOTED:
        return f"{shown}, …"
    return shown


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    shown = ", ".join(names[:_NAMES_LISTED])
    if len(names) > _NAMES_LISTED:
        return f"{shown} and {len(names) - _NAMES_LISTED:,} more"
    return shown
