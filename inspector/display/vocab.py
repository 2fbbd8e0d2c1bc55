"""An audit, and the slots of a vocabulary."""

from collections.abc import Iterable, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.vocab.audit import Audit, Status
from inspector.analysis.vocab.audit.report import PLACEHOLDER
from inspector.analysis.vocab.browse import Browser, Overlap
from inspector.display.cells import priority_text
from inspector.display.escape import label
from inspector.display.palette import Palette
from inspector.display.text import chip, grid, heading, plural, say, table
from inspector.engine.tokenizer import Tokenizer

SLOT_HEADERS = (">id", "text", "bytes", ">rank", "made from", "status")
_EXAMPLES = 3
_LONGEST_EXAMPLE = 24


def status_colour(status: Status, palette: Palette) -> str:
    if status.is_dead:
        return palette.bad
    return palette.warning if status in (Status.UNKNOWN, Status.LOOKUP_ONLY) else palette.muted


def status_name(status: Status) -> str:
    return f"✗ {status}" if status.is_dead else status


def _examples(tokenizer: Tokenizer, ids: Sequence[int], palette: Palette) -> Text:
    spread = dict.fromkeys(
        ids[len(ids) * n // _EXAMPLES + len(ids) // (2 * _EXAMPLES)] for n in range(_EXAMPLES) if ids
    )
    return _listed(tokenizer, spread, palette)


def _listed(tokenizer: Tokenizer, ids: Iterable[int], palette: Palette) -> Text:
    shown = (
        say(f"{id} ", palette.muted) + chip(tokenizer.vocabulary.bytes_of(id)[:_LONGEST_EXAMPLE], palette) for id in ids
    )
    return Text("  ").join(shown)


def _some(numbers: Sequence[int], style: str = "{}") -> str:
    return f"{len(numbers):,}" + (
        f": {' '.join(map(style.format, numbers[:24]))}{' …' * (len(numbers) > 24)}" if numbers else ""
    )


def audit_summary(tokenizer: Tokenizer, audit: Audit, palette: Palette) -> RenderableType:
    rows = [
        (
            say(status, status_colour(status, palette)),
            len(ids),
            "dead" if status.is_dead else "?" if status is Status.UNKNOWN else "live",
            _examples(tokenizer, ids, palette),
        )
        for status in Status
        if (ids := audit.ids_with(status))
    ]
    placeholders = sum(reason == PLACEHOLDER for reason in audit.reasons.values())
    facts = [
        ("reserved placeholders", placeholders),
        ("bytes with no slot", _some(audit.bytes_without_slot, "{:02x}")),
        ("merges that name missing tokens", _some(audit.merges_naming_missing_tokens)),
        ("merges that can never fire", _some(audit.merges_that_never_fire)),
    ]
    return Group(
        heading(tokenizer.name, palette, f"{plural(tokenizer.vocabulary.size, 'slot')} · {audit.dead_count:,} dead"),
        table(["status", ">slots", "", "examples"], rows, palette),
        Text(),
        grid(facts, palette),
    )


def evidence(tokenizer: Tokenizer, audit: Audit, id: int) -> str:
    status, witness, reason = audit.finding(id, tokenizer.vocabulary)
    return f"witness {label(witness)}" + (f" ({reason})" if reason else "") if witness else reason or status.meaning


def slot_row(browser: Browser, audit: Audit | None, id: int) -> tuple[str, ...]:
    slot = browser.slot(id)
    parents = " + ".join(map(label, slot.parents)) if slot.parents else ""
    status = status_name(audit.status(id)) if audit else "…"
    return str(id), label(slot.bytes), slot.bytes.hex(" "), priority_text(browser.tokenizer, id), parents, status


def slot_table(browser: Browser, audit: Audit, ids: Iterable[int], palette: Palette) -> RenderableType:
    def row(id: int) -> tuple[object, ...]:
        number, _, data, rank, parents, status = slot_row(browser, audit, id)
        vocabulary = browser.tokenizer.vocabulary
        text, spelling = chip(vocabulary.bytes_of(id), palette), label(vocabulary.spelling(id))
        return number, text, spelling, data, rank, parents, say(status, status_colour(audit.status(id), palette))

    return table([*SLOT_HEADERS[:2], "spelling", *SLOT_HEADERS[2:]], map(row, ids), palette)


def overlap_report(
    first: Tokenizer, second: Tokenizer, overlap: Overlap, limit: int | None, palette: Palette
) -> RenderableType:
    """With a limit, each row lists its first entries, or all for 0. With none, it has a few from all over."""

    def examples(tokenizer: Tokenizer, ids: Sequence[int]) -> Text:
        if limit is None:
            return _examples(tokenizer, ids, palette)
        return _listed(tokenizer, ids[: limit or None], palette)

    shared = len(overlap.shared)
    if overlap.same_ids == shared:
        verdict = "yes, all of them" if shared else "nothing is shared"
    elif (shift := overlap.constant_shift) is not None:
        verdict = f"no: in {second.name} every one is moved by {shift:+,}"
    else:
        verdict = f"no: {overlap.same_ids:,} of {shared:,} do"
    rows = [
        ("shared", shared, examples(first, [id for id, _ in overlap.shared])),
        (f"only in {first.name}", len(overlap.only_first), examples(first, overlap.only_first)),
        (f"only in {second.name}", len(overlap.only_second), examples(second, overlap.only_second)),
    ]
    return Group(
        table(["", ">entries", "examples"], rows, palette), Text(), say(f"Shared entries keep their ids: {verdict}.")
    )
