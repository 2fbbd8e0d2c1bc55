"""A whole search: of one vocabulary, or of two for what they share."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.analysis.vocab.audit import Audit, Status, audit_of
from inspector.analysis.vocab.browse import Browser, Order
from inspector.analysis.vocab.query import SearchBy
from inspector.engine.tokenizer import Tokenizer
from inspector.progress import Progress, no_progress


class SlotChoice(NamedTuple):
    """Which slots are wanted, and in what order. By default, all."""

    query: str = ""
    by: SearchBy = "auto"
    statuses: Sequence[Status] = ()
    script: str | None = None
    order: Order = "id"


class FoundSlots(NamedTuple):
    browser: Browser
    audit: Audit
    ids: Sequence[int]


def find_slots(tokenizer: Tokenizer, choice: SlotChoice, progress: Progress = no_progress) -> FoundSlots:
    browser = Browser(tokenizer)
    # First, so that a bad query is refused without the wait for an audit.
    found = browser.search(choice.query, choice.by)
    audit = audit_of(tokenizer, progress)
    ids = browser.narrowed(found, audit, choice.statuses, choice.script, choice.order)
    return FoundSlots(browser, audit, ids)


class Overlap(NamedTuple):
    """Two vocabularies by their entries' bytes. `shared` pairs the ids."""

    shared: list[tuple[int, int]]
    only_first: list[int]
    only_second: list[int]

    def cut_to(self, limit: int | None) -> "Overlap":
        """With no more than this many in each list."""
        return Overlap(self.shared[:limit], self.only_first[:limit], self.only_second[:limit])

    @property
    def same_ids(self) -> int:
        return sum(1 for first, second in self.shared if first == second)

    @property
    def constant_shift(self) -> int | None:
        """How far the second's ids are from the first's, if that is the same for every shared entry."""
        shifts = {second - first for first, second in self.shared}
        return shifts.pop() if len(shifts) == 1 else None


def find_overlap(first: Tokenizer, second: Tokenizer, choice: SlotChoice, progress: Progress = no_progress) -> Overlap:
    """Of the slots that are chosen on each side, in that order, which the other side has anywhere."""
    ours = Browser(first)
    theirs = Browser(second)
    found = Overlap(shared=[], only_first=[], only_second=[])
    for data in _chosen_bytes(ours, choice, progress):
        if data in theirs.id_of:
            found.shared.append((ours.id_of[data], theirs.id_of[data]))
        else:
            found.only_first.append(ours.id_of[data])
    for data in _chosen_bytes(theirs, choice, progress):
        if data not in ours.id_of:
            found.only_second.append(theirs.id_of[data])
    return found


def _chosen_bytes(browser: Browser, choice: SlotChoice, progress: Progress) -> list[bytes]:
    """Twins count once, and empty slots not at all."""
    found = browser.search(choice.query, choice.by)
    audit = None
    if choice.statuses:
        audit = audit_of(browser.tokenizer, progress)
    ids = browser.narrowed(found, audit, choice.statuses, choice.script, choice.order)
    chosen = [browser.all_bytes[id] for id in ids]
    return list(dict.fromkeys(filter(None, chosen)))
