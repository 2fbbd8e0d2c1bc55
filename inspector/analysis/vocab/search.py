"""A whole search: of one vocabulary, or of two for what they share."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.analysis.vocab.audit import Status, audit_of, stored_audit
from inspector.analysis.vocab.browse import Browser, Order
from inspector.analysis.vocab.query import SearchBy
from inspector.analysis.vocab.training import TrainingScores, stored_scores
from inspector.engine.alphabet import unspell
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.progress import Progress, no_progress

# Most searches are judged before a progress bar could be read.
_SLOTS_BETWEEN_REPORTS = 64
_LAST_OF_LATIN_1 = "ÿ"


class SlotChoice(NamedTuple):
    """Which slots are wanted, and in what order. By default, all."""

    query: str = ""
    by: SearchBy = "auto"
    statuses: Sequence[Status] = ()
    script: str | None = None
    order: Order = "id"


class Spelling(NamedTuple):
    """What a query spells in GPT-2's letters for bytes, where no one slot holds that."""

    bytes: bytes
    # The tokens that it is encoded as. Empty if it is only part of a character.
    ids: list[int]


class FoundSlots(NamedTuple):
    browser: Browser
    # How many slots fit. Only those within the limit are shown, each with its status.
    total: int
    shown: dict[int, Status]
    spelling: Spelling | None = None
    # Only if the slots are sorted by them.
    scores: TrainingScores | None = None


def find_slots(
    tokenizer: Tokenizer, choice: SlotChoice, limit: int | None = None, progress: Progress = no_progress
) -> FoundSlots:
    browser = Browser(tokenizer)
    scores = _scores_to_sort_by(tokenizer, choice)
    ids = _chosen_ids(browser, choice, scores, progress)
    shown = statuses_of(tokenizer, ids[:limit], progress)
    return FoundSlots(browser, len(ids), shown, spelling_in(tokenizer, choice.query, choice.by), scores)


def _scores_to_sort_by(tokenizer: Tokenizer, choice: SlotChoice) -> TrainingScores | None:
    if choice.order != "training":
        return None
    if scores := stored_scores(tokenizer):
        return scores
    raise TokviewError(f"{tokenizer.name} has no scores to sort by; `tokview audit --weights SOURCE` gives it some")


def spelling_in(tokenizer: Tokenizer, query: str, by: SearchBy = "auto") -> Spelling | None:
    if by not in ("auto", "spelling") or query.isascii():
        return None
    # Tokens are often listed with spaces between them, and a space of the text is spelled Ġ.
    data = unspell(query.replace(" ", ""))
    if not data or tokenizer.vocabulary.slot_of(data) is not None:
        return None
    try:
        text = data.decode()
    except UnicodeDecodeError:
        # "café" can be read as a spelling too, of broken UTF-8, but is hardly meant so.
        is_meant = by == "spelling" or max(query) > _LAST_OF_LATIN_1
        return Spelling(data, []) if is_meant and tokenizer.spec.model.byte_level else None
    return Spelling(data, tokenizer.encode(text, specials="ordinary"))


def _chosen_ids(
    browser: Browser, choice: SlotChoice, scores: TrainingScores | None, progress: Progress
) -> Sequence[int]:
    # First, so that a bad query is refused without the wait for an audit.
    found = browser.search(choice.query, choice.by)
    audit = None
    if choice.statuses:
        audit = audit_of(browser.tokenizer, progress)
    ids = browser.narrowed(found, audit, choice.statuses, choice.script, choice.order)
    return scores.lowest_first(ids) if scores else ids


def statuses_of(tokenizer: Tokenizer, ids: Sequence[int], progress: Progress = no_progress) -> dict[int, Status]:
    """As the audit gives them. If none is stored, only these slots are judged, since a whole one can take a minute."""
    if not ids:
        return {}
    audit = stored_audit(tokenizer.spec)
    # For most of the slots, the whole audit costs little more, and is kept.
    if not audit and len(ids) > tokenizer.vocabulary.size // 2:
        audit = audit_of(tokenizer, progress)
    if audit:
        return {id: audit.status(id) for id in ids}

    # Most runs find a stored audit, and need not import the auditor.
    from inspector.analysis.vocab.audit.auditor import Auditor

    auditor = Auditor(tokenizer)
    statuses = {}
    for done, id in enumerate(ids, 1):
        statuses[id] = auditor.status(id)
        if done % _SLOTS_BETWEEN_REPORTS == 0:
            progress("judging slots", done, len(ids))
    return statuses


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
    scores = _scores_to_sort_by(browser.tokenizer, choice)
    chosen = [browser.all_bytes[id] for id in _chosen_ids(browser, choice, scores, progress)]
    return list(dict.fromkeys(filter(None, chosen)))
