"""Ids as people paste them: commas, spaces, JSON, `tensor([[…]])`, or a list in a log line."""

import re
from enum import IntEnum
from typing import NamedTuple

from inspector.errors import TokviewError

_NUMBER = r"-?\d{1,18}"
# np.int64(7) and tensor(7).
_WRAPPED_NUMBER = re.compile(rf"\b(?:np|numpy)\.u?int\d+\(({_NUMBER})\)|\btensor\(({_NUMBER})\)")
# Only the innermost brackets.
_LIST = re.compile(r"\[([^\[\]]*)\]")
_WORD = re.compile(r"[^\s,;]+")
_SHORTENING = "..."

# What may stand between a label and its list, as in `ids = tensor([[`.
_UP_TO_LIST = r"\s*(?:[\w.]+\()?[\s\[]*\Z"
_IDS_LABEL = re.compile(rf"(?:ids|tokens)[\"']?\s*[:=]{_UP_TO_LIST}", re.IGNORECASE)
_OTHER_LABEL = re.compile(rf"(?:mask|type_ids|position_ids|shape|size)[\"']?\s*[:=(]{_UP_TO_LIST}", re.IGNORECASE)
_LEADING_LABEL = re.compile(r"\A\s*+[A-Za-z_ ]+[:=]")
# How many characters before a list are searched for its label.
_LABEL_REACH = 60
_CHARACTERS_QUOTED = 40


class _Labelled(IntEnum):
    """What the text before a list says that it is. The higher, the likelier that it is the ids."""

    AS_SOMETHING_ELSE = 0
    NOT_AT_ALL = 1
    AS_IDS = 2


class _PastedBatch(NamedTuple):
    """One list, or several that stand together as rows."""

    labelled: _Labelled
    rows: list[list[int]]

    def merit(self) -> tuple[_Labelled, int]:
        """A labelled batch beats a longer one."""
        return self.labelled, sum(map(len, self.rows))


def parse_ids(text: str) -> list[list[int]]:
    """The sequences in a paste: one, or a batch's rows.

    >>> parse_ids("2027-01-02 10:15:00 [4242] input_ids=tensor([[15496, 995]])")
    [[15496, 995]]
    """
    text = _WRAPPED_NUMBER.sub(lambda found: found[1] or found[2], text)
    batches = _batches_in(text)
    if not batches:
        return [_bare_ids(text)]
    # Of equals the last wins: timestamps and process ids come first.
    return max(reversed(batches), key=_PastedBatch.merit).rows


def _batches_in(text: str) -> list[_PastedBatch]:
    batches: list[_PastedBatch] = []
    last_end = 0
    for found in _LIST.finditer(text):
        ids = _ids_in_list(found[1])
        if not ids:
            continue
        if batches and _only_parts_rows(text[last_end : found.start()]):
            batches[-1].rows.append(ids)
        else:
            labelled = _label_before(text, found.start())
            batches.append(_PastedBatch(labelled, [ids]))
        last_end = found.end()
    return batches


def _ids_in_list(contents: str) -> list[int]:
    """None at all, if the list holds anything but numbers."""
    words = _WORD.findall(contents)
    if not all(_is_number(word) for word in words if word != _SHORTENING):
        return []
    if _SHORTENING in words:
        raise TokviewError("the list was shortened with ... when it was printed; print it whole, with .tolist()")
    return list(map(int, words))


def _only_parts_rows(between: str) -> bool:
    """Python puts a comma between the rows of a batch, and NumPy only a line break."""
    return between.strip() == "," or (between.isspace() and "\n" in between)


def _label_before(text: str, start: int) -> _Labelled:
    before = text[max(start - _LABEL_REACH, 0) : start]
    if _OTHER_LABEL.search(before):
        return _Labelled.AS_SOMETHING_ELSE
    if _IDS_LABEL.search(before):
        return _Labelled.AS_IDS
    return _Labelled.NOT_AT_ALL


def _bare_ids(text: str) -> list[int]:
    """Ids with no square brackets, such as `ids: (1, 2)`."""
    unlabelled = _LEADING_LABEL.sub("", text)
    words = _WORD.findall(unlabelled.strip().strip("(){}[]"))
    for word in words:
        if not _is_number(word):
            quoted = repr(word[:_CHARACTERS_QUOTED])
            raise TokviewError(f"{quoted} is not an id; give whole numbers, or a list of them in [brackets]")
    return list(map(int, words))


def _is_number(word: str) -> bool:
    return bool(re.fullmatch(_NUMBER, word, re.ASCII))
