"""A vocabulary's entries and merges, from the way that files write them to the way that a Spec holds them."""

import re
from collections.abc import Container, Iterable, Mapping
from typing import Any

from inspector.engine.alphabet import BYTE_OF_LETTER
from inspector.engine.spec import JOINT, MAX_SLOTS
from inspector.errors import TokviewError

# Like JOINT it is a noncharacter. With it between them, all the merges can be translated in one call.
_BETWEEN_MERGES = "\ufffe"
# Stands in for a letter that is no byte's, so that the merge that holds it matches nothing.
_NO_BYTE = "\ufffd"
_ALPHABET = "".join(BYTE_OF_LETTER)
_OUTSIDE_ALPHABET = re.compile(f"[^{re.escape(_ALPHABET)}{JOINT}{_BETWEEN_MERGES}]")
_UNSPELL = str.maketrans(BYTE_OF_LETTER)


def checked_id(id: object) -> int:
    if type(id) is not int or not 0 <= id < MAX_SLOTS:
        raise TokviewError(f"{repr(id)[:40]} is not an id: ids are whole numbers from 0 to {MAX_SLOTS - 1:,}")
    return id


def entries_by_id(ids: Mapping[str, int]) -> list[str]:
    """
    >>> entries_by_id({"b": 2, "a": 0})
    ['a', '', 'b']
    """
    if not ids:
        raise TokviewError("its vocabulary is empty")
    highest = max(map(checked_id, ids.values()))
    entries = [""] * (highest + 1)
    for entry, id in ids.items():
        if entries[id]:
            raise TokviewError(f"id {id} is given to two entries")
        entries[id] = entry
    return entries


def unspell_entries(spellings: list[str]) -> tuple[list[str], frozenset[int]]:
    """Byte-level entries from their `Ġ` spelling, and the ids of those not so spelled, which no text can match.

    >>> unspell_entries(["Ġa", "a b"])
    ([' a', 'a b'], frozenset({1}))
    """
    entries = []
    foreign_ids = []
    for id, spelling in enumerate(spellings):
        if _OUTSIDE_ALPHABET.search(spelling) or JOINT in spelling:
            foreign_ids.append(id)
            entries.append(spelling.encode().decode("latin-1"))
        else:
            entries.append(spelling.translate(_UNSPELL))
    return entries, frozenset(foreign_ids)


def joined_merges(merges: Iterable[Any]) -> list[str]:
    """Merges written "a b" or ["a", "b"], in the form that a Spec holds."""
    joined = []
    for merge in merges:
        if type(merge) is str:
            # The left half is never empty, so a space at the very start is part of it.
            rest = merge[1:].replace(" ", JOINT, 1)
            joined.append(merge[:1] + rest)
        else:
            joined.append(JOINT.join(merge))
    for rank, merge in enumerate(joined):
        if merge.count(JOINT) != 1:
            raise TokviewError(f"merge {rank}, {quoted_merge(merge)}, is not a pair")
    return joined


def quoted_merge(merge: str) -> str:
    """For a message."""
    return repr(merge.replace(JOINT, " ")[:40])


def unspell_merges(joined: list[str]) -> list[str]:
    """Byte-level merges from their `Ġ` spelling."""
    if not joined:
        return []
    text = _BETWEEN_MERGES.join(merge.replace(_BETWEEN_MERGES, _NO_BYTE) for merge in joined)
    # A letter from outside the alphabet, such as a plain space, would otherwise come to look like a byte.
    text = _OUTSIDE_ALPHABET.sub(_NO_BYTE, text)
    return text.translate(_UNSPELL).split(_BETWEEN_MERGES)


def has_two_halves(entry: str, entries: Container[str]) -> bool:
    """Whether a merge of two other entries could make this one."""
    cuts = range(1, len(entry))
    return any(entry[:at] in entries and entry[at:] in entries for at in cuts)
