"""What each family has at the cursor, as the cells of a table."""

from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len

from inspector.analysis.compare.comparison import tokens_within
from inspector.analysis.compare.subject import Subject
from inspector.display.escape import code_points, label, one_line
from inspector.display.ranks import NO_PRIORITY, Priority, priority_name, priority_text
from inspector.engine.tokenizer import Tokenizer
from inspector.ui.compare.scene import Scene
from inspector.ui.families import OpenFamily


class Aspect(StrEnum):
    FAMILY = "family"
    TOKEN = "token"
    ID = "id"
    BYTES = "bytes"
    SPELLING = "spelling"
    RANK = "rank"
    CODE_POINTS = "code points"
    SLOT = "slot"


# Of the width, against the other columns' shares.
_SHARES = {
    Aspect.FAMILY: 11,
    Aspect.TOKEN: 13,
    Aspect.ID: 12,
    Aspect.BYTES: 15,
    Aspect.SPELLING: 11,
    Aspect.RANK: 13,
    Aspect.CODE_POINTS: 15,
    Aspect.SLOT: 11,
}
# The order in which columns get the room that others do not need.
_BORROWERS = (Aspect.TOKEN, Aspect.ID, Aspect.FAMILY, Aspect.RANK, Aspect.BYTES, Aspect.SPELLING, Aspect.CODE_POINTS)
# These are shown whole, for which the others give way in this order.
_ESSENTIAL = (Aspect.TOKEN, Aspect.ID)
_DISPENSABLE = (Aspect.CODE_POINTS, Aspect.SPELLING, Aspect.SLOT, Aspect.BYTES, Aspect.RANK)
_SLOT_FROM_WIDTH = 100

_ROWS_CACHED = 1024
_TOKENS_LISTED = 24
_BYTES_OF_A_TOKEN_LISTED = 64
_BYTES_AS_CODE_POINTS = 32
# Of a stretch that is too long to list, the listing starts this many tokens before the cursor.
_TOKENS_BEFORE_CURSOR = 3

Cells = dict[Aspect, str]


class Extract(NamedTuple):
    """A family's tokens in the subject, or as many as are listed."""

    ids: tuple[int, ...]
    has_more_before: bool
    has_more_after: bool
    # Why a slot here is flagged, if one is.
    flag: str

    def joined(self, separator: str, parts: Sequence[str]) -> str:
        before = ["…"] if self.has_more_before else []
        after = ["…"] if self.has_more_after else []
        return separator.join([*before, *parts, *after])


def extract_of(scene: Scene, subject: Subject, family: int) -> Extract:
    tokens = subject.block.tokens[family]
    indexes = tokens_within(tokens, *subject.span)
    first = indexes.start
    if len(indexes) > _TOKENS_LISTED:
        first = max(first, tokens_within(tokens, *subject.lit).start - _TOKENS_BEFORE_CURSOR)
    listed = range(first, indexes.stop)[:_TOKENS_LISTED]
    ids = tuple(tokens.ids[listed.start : listed.stop])
    return Extract(ids, first > indexes.start, listed.stop < indexes.stop, _flag(scene, subject, family))


def _flag(scene: Scene, subject: Subject, family: int) -> str:
    start, end = subject.span
    if flagger := scene.families[family].flagger:
        for flag in flagger.flags(subject.block.text, subject.block.records[family]):
            if flag.start < end and flag.end > start:
                return flagger.explanation(flag.slot)
    return ""


def cut_text(tokenizer: Tokenizer, extract: Extract, *, escaped: bool) -> str:
    """As in `4│7`."""
    labels = []
    for id in extract.ids:
        data = tokenizer.vocabulary.bytes_of(id)
        ending = "…" if len(data) > _BYTES_OF_A_TOKEN_LISTED else ""
        labels.append(label(data[:_BYTES_OF_A_TOKEN_LISTED], escaped) + ending)
    return extract.joined("│", labels)


def table_of(scene: Scene, extracts: Sequence[Extract]) -> list[Cells]:
    """The headers, and a row for each family. If the families' ranks mean different things, each row says what."""
    priorities = {priority_name(family.tokenizer) for family in scene.families}
    headers = {aspect: aspect.value for aspect in Aspect}
    if len(priorities) == 1:
        [headers[Aspect.RANK]] = priorities
    elif Priority.SCORE in priorities:
        headers[Aspect.RANK] = "rank/score"
    table = [headers]
    for family, extract in zip(scene.families, extracts):
        cells = _cells(family.tokenizer, extract, escaped=scene.look.escaped).copy()
        cells[Aspect.SLOT] = _statuses(family, extract.ids)
        has_a_number = cells[Aspect.RANK].strip(f"{NO_PRIORITY} …")
        if len(priorities) > 1 and has_a_number:
            cells[Aspect.RANK] = f"{priority_name(family.tokenizer).name.lower()} {cells[Aspect.RANK]}"
        table.append(cells)
    return table


@lru_cache(maxsize=_ROWS_CACHED)
def _cells(tokenizer: Tokenizer, extract: Extract, *, escaped: bool) -> Cells:
    """All but the slots' statuses, which wait for the audit."""
    vocabulary = tokenizer.vocabulary
    ids = extract.ids
    token_bytes = [vocabulary.bytes_of(id)[:_BYTES_OF_A_TOKEN_LISTED] for id in ids]
    return {
        Aspect.FAMILY: one_line(tokenizer.name),
        Aspect.TOKEN: cut_text(tokenizer, extract, escaped=escaped),
        Aspect.ID: extract.joined(" ", [str(id) for id in ids]),
        Aspect.BYTES: extract.joined("│", [data.hex(" ") for data in token_bytes]),
        Aspect.SPELLING: extract.joined(" ", [label(vocabulary.spelling(id)) for id in ids]),
        Aspect.RANK: extract.joined(" ", [priority_text(tokenizer, id) for id in ids]),
        Aspect.CODE_POINTS: code_points(b"".join(token_bytes)[:_BYTES_AS_CODE_POINTS]),
    }


def _statuses(family: OpenFamily, ids: Sequence[int]) -> str:
    if not family.flagger:
        return family.audit_note or "…"
    # The audits come after the first picture, and so does all that they import.
    from inspector.display.vocab import status_name

    statuses = dict.fromkeys(map(family.flagger.audit.status, ids))
    return " ".join(map(status_name, statuses))


def column_widths(table: Sequence[Cells], width: int) -> dict[Aspect, int]:
    """Of the columns that are shown."""
    needs = {}
    for aspect in Aspect:
        needs[aspect] = max(cell_len(row[aspect]) for row in table) + 1
    if width < _SLOT_FROM_WIDTH:
        del needs[Aspect.SLOT]
    widths = _shared_out(needs, width)
    for dispensable in _DISPENSABLE:
        if all(widths[aspect] >= needs[aspect] for aspect in _ESSENTIAL):
            break
        needs.pop(dispensable, None)
        widths = _shared_out(needs, width)
    return widths


def _shared_out(needs: dict[Aspect, int], width: int) -> dict[Aspect, int]:
    """Columns keep their places unless one overflows; it then borrows what the others do not need."""
    all_shares = sum(_SHARES[aspect] for aspect in needs)
    # A space follows each column but the last.
    widths = {aspect: _SHARES[aspect] * (width + 1) // all_shares - 1 for aspect in needs}
    borrowers = [aspect for aspect in _BORROWERS if aspect in needs]
    for borrower in borrowers:
        for lender in reversed(widths):
            wanted = needs[borrower] - widths[borrower]
            spare = widths[lender] - needs[lender]
            if wanted > 0 and spare > 0:
                loan = min(wanted, spare)
                widths[borrower] += loan
                widths[lender] -= loan
    return widths
