"""An audit, and the slots of a vocabulary."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.vocab.audit import Audit, Status
from inspector.display.escape import label, one_line
from inspector.display.palette import Palette
from inspector.display.ranks import priority_name, priority_text
from inspector.display.text import chip, grid, heading, plural, say, table
from inspector.engine.tokenizer import Tokenizer

if TYPE_CHECKING:
    from inspector.analysis.vocab.browse import Browser
    from inspector.analysis.vocab.search import FoundSlots, Overlap, Spelling
    from inspector.analysis.vocab.training import TrainingScores

SCORE_HEADER = ">training"

_EXAMPLES = 3
_LONGEST_EXAMPLE = 24
_NUMBERS_LISTED = 24
_SPELLED_IDS_LISTED = 20


class SlotRow(NamedTuple):
    """The cells under `slot_headers`."""

    id: str
    text: str
    hex: str
    priority: str
    parents: str
    status: str


def status_colour(status: Status, palette: Palette) -> str:
    if status.is_dead:
        return palette.bad
    if status in (Status.UNKNOWN, Status.LOOKUP_ONLY):
        return palette.warning
    return palette.muted


def status_name(status: Status) -> str:
    return f"✗ {status}" if status.is_dead else status


def score_text(scores: TrainingScores, id: int) -> str:
    """An added token's score, and that of padding, is in brackets: it is not ranked."""
    score = scores.score(id)
    if score is None:
        return ""
    if scores.is_ranked(id):
        return f"{score:.3f}"
    return f"({score:.3f})"


def marked_score_text(scores: TrainingScores, id: int) -> str:
    text = score_text(scores, id)
    return f"⚑ {text}" if scores.is_candidate(id) else text


def _dead_or_live(status: Status) -> str:
    if status.is_dead:
        return "dead"
    if status is Status.UNKNOWN:
        return "?"
    return "live"


def _spread(ids: Sequence[int]) -> list[int]:
    """A few from all over: the middle one of each equal share."""
    if not ids:
        return []
    half_a_share = len(ids) // (2 * _EXAMPLES)
    places = [len(ids) * share // _EXAMPLES + half_a_share for share in range(_EXAMPLES)]
    return list(dict.fromkeys(ids[at] for at in places))


def _examples(tokenizer: Tokenizer, ids: Iterable[int], palette: Palette) -> Text:
    examples = []
    for id in ids:
        data = tokenizer.vocabulary.bytes_of(id)[:_LONGEST_EXAMPLE]
        examples.append(say(f"{id} ", palette.muted) + chip(data, palette))
    return Text("  ").join(examples)


def _count_and_first(numbers: Sequence[int], number_format: str = "d") -> str:
    if not numbers:
        return "0"
    listed = [format(number, number_format) for number in numbers[:_NUMBERS_LISTED]]
    if len(numbers) > _NUMBERS_LISTED:
        listed.append("…")
    return f"{len(numbers):,}: {' '.join(listed)}"


def audit_summary(tokenizer: Tokenizer, audit: Audit, palette: Palette) -> RenderableType:
    rows = []
    for status in Status:
        if ids := audit.ids_with(status):
            name = say(status, status_colour(status, palette))
            examples = _examples(tokenizer, _spread(ids), palette)
            rows.append((name, len(ids), _dead_or_live(status), examples))
    facts = [
        ("reserved placeholders", audit.placeholder_count),
        ("bytes with no slot", _count_and_first(audit.bytes_without_slot, "02x")),
        ("merges that name missing tokens", _count_and_first(audit.merges_naming_missing_tokens)),
        ("merges that can never fire", _count_and_first(audit.merges_that_never_fire)),
    ]
    return Group(
        heading(tokenizer.name, palette, f"{plural(tokenizer.vocabulary.size, 'slot')} · {audit.dead_count:,} dead"),
        table(["status", ">slots", "", "examples"], rows, palette),
        Text(),
        grid(facts, palette),
    )


def evidence(tokenizer: Tokenizer, audit: Audit, id: int) -> str:
    status, witness, reason = audit.finding(id, tokenizer.vocabulary)
    if not witness:
        return reason or status.meaning
    if reason:
        return f"witness {label(witness)} ({reason})"
    return f"witness {label(witness)}"


def finding_line(tokenizer: Tokenizer, audit: Audit, id: int) -> str:
    """Plain text, since a listing can run to a whole vocabulary."""
    text = label(tokenizer.vocabulary.bytes_of(id))
    why = one_line(evidence(tokenizer, audit, id))
    return f"{id:>7}  {audit.status(id):<15}  {text}  —  {why}"


def slot_headers(tokenizer: Tokenizer) -> list[str]:
    return [">id", "text", "bytes", f">{priority_name(tokenizer)}", "made from", "status"]


def slot_row(browser: Browser, id: int, status: Status | None) -> SlotRow:
    slot = browser.slot(id)
    return SlotRow(
        id=str(id),
        text=label(slot.bytes),
        hex=slot.bytes.hex(" "),
        priority=priority_text(browser.tokenizer, id),
        parents=" + ".join(map(label, slot.parents or ())),
        status=status_name(status) if status else "…",
    )


def search_report(found: FoundSlots, palette: Palette) -> RenderableType:
    detail = plural(found.total, "slot")
    if len(found.shown) < found.total:
        detail += f", the first {len(found.shown):,} shown (see --limit)"
    if found.scores:
        detail += f" · as trained in {found.scores.model}"
    title = heading(found.browser.tokenizer.name, palette, detail)
    parts: list[RenderableType] = [title]
    if found.spelling:
        parts.append(say(f"The query {spelling_note(found.spelling)}."))
    if found.shown:
        parts.append(_slot_table(found, palette))
    return Group(*parts)


def spelling_note(spelling: Spelling) -> str:
    note = f"spells {label(spelling.bytes)}, which is no single slot"
    if not spelling.ids:
        return note
    ids = " ".join(map(str, spelling.ids[:_SPELLED_IDS_LISTED]))
    if len(spelling.ids) > _SPELLED_IDS_LISTED:
        ids += " …"
    return f"{note}; it is encoded as {ids}"


def _slot_table(found: FoundSlots, palette: Palette) -> RenderableType:
    browser = found.browser
    vocabulary = browser.tokenizer.vocabulary
    rows = []
    for id, status in found.shown.items():
        row = slot_row(browser, id, status)
        text = chip(vocabulary.bytes_of(id), palette)
        spelling = label(vocabulary.spelling(id))
        verdict = say(row.status, status_colour(status, palette))
        cells = [row.id, text, spelling, row.hex, row.priority, row.parents, verdict]
        if found.scores:
            cells.append(marked_score_text(found.scores, id))
        rows.append(cells)
    headers = slot_headers(browser.tokenizer)
    headers.insert(headers.index("bytes"), "spelling")
    if found.scores:
        headers.append(SCORE_HEADER)
    return table(headers, rows, palette)


def overlap_report(
    first: Tokenizer, second: Tokenizer, overlap: Overlap, limit: int | None, palette: Palette
) -> RenderableType:
    """With a limit, each row lists its first entries, or all for 0. With none, it has a few from all over."""

    def row(title: str, tokenizer: Tokenizer, ids: list[int]) -> tuple[object, ...]:
        shown = ids
        if limit is None:
            shown = _spread(ids)
        elif limit:
            shown = ids[:limit]
        return title, len(ids), _examples(tokenizer, shown, palette)

    rows = [
        row("shared", first, [id for id, _ in overlap.shared]),
        row(f"only in {first.name}", first, overlap.only_first),
        row(f"only in {second.name}", second, overlap.only_second),
    ]
    verdict = f"Shared entries keep their ids: {_whether_ids_are_kept(overlap, second.name)}."
    return Group(table(["", ">entries", "examples"], rows, palette), Text(), say(verdict))


def _whether_ids_are_kept(overlap: Overlap, second_name: str) -> str:
    shared = len(overlap.shared)
    if not shared:
        return "nothing is shared"
    if overlap.same_ids == shared:
        return "yes, all of them"
    if shift := overlap.constant_shift:
        return f"no: in {second_name} every one is moved by {shift:+,}"
    return f"no: {overlap.same_ids:,} of {shared:,} do"
