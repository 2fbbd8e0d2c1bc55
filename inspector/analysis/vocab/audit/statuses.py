"""What can be said of a slot."""

from collections.abc import Collection
from enum import StrEnum


class Status(StrEnum):
    REACHABLE = "reachable"
    CONTEXT_ONLY = "context-only"
    FRAGMENT = "fragment"
    LOOKUP_ONLY = "lookup-only"
    SPECIAL = "special"
    SENTINEL = "sentinel"
    NO_MERGE = "no-merge"
    SHADOWED = "shadowed"
    SPLIT_BLOCKED = "split-blocked"
    NORMALIZED_AWAY = "normalized-away"
    INVALID_UTF8 = "invalid-utf8"
    DUPLICATE = "duplicate"
    EMPTY = "empty"
    UNKNOWN = "unknown"

    @property
    def is_dead(self) -> bool:
        return self in _DEAD

    @property
    def meaning(self) -> str:
        return (_LIVE | _DEAD).get(self, "no witness was found, and no reason holds")


_LIVE = {
    Status.REACHABLE: "its own text encodes to it",
    Status.CONTEXT_ONLY: "it is emitted only beside other text",
    Status.FRAGMENT: "it is part of a character",
    Status.LOOKUP_ONLY: "no merges lead to it, but whole pieces are looked up",
    Status.SPECIAL: "it is an added token",
    Status.SENTINEL: "it is an added token inside the base vocabulary",
}
_DEAD = {
    Status.NO_MERGE: "no merge makes it",
    Status.SHADOWED: "another way to cut it always wins",
    Status.SPLIT_BLOCKED: "the split never leaves it whole",
    Status.NORMALIZED_AWAY: "the normaliser rewrites it first",
    Status.INVALID_UTF8: "it holds bytes that text never has",
    Status.DUPLICATE: "a twin wins",
    Status.EMPTY: "the slot is empty",
}
# An audit stores each slot's status as its place in this.
STATUSES = tuple(Status)
# A name that a filter takes, besides those of the statuses.
ANY_DEAD = "dead"


def statuses_named(names: Collection[str]) -> list[Status]:
    """
    >>> len(statuses_named(["fragment", ANY_DEAD]))
    8
    """
    wants_dead = ANY_DEAD in names
    return [status for status in Status if status in names or (wants_dead and status.is_dead)]
