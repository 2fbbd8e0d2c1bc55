"""Our ids beside theirs, one under another, from just before the first that differs."""

from collections.abc import Iterator
from itertools import count, islice, zip_longest

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.parity.alignment import Spelled
from inspector.analysis.parity.side_by_side import SideBySide
from inspector.display.id_table import IDS_LISTED, brief_chip, brief_hex
from inspector.display.palette import DISPUTED_INKS, QUIET_INKS, Palette
from inspector.display.text import heading, quick_table, ruled_title, say

_EQUAL_IDS_BEFORE = 15


def paired_ids(result: SideBySide, palette: Palette) -> RenderableType:
    skipped = max((result.at or 0) - result.start - _EQUAL_IDS_BEFORE, 0)
    rows = islice(_rows(result, palette), skipped, skipped + IDS_LISTED)
    headers = [">index", ">ours", "token", "bytes", "", ">index", ">theirs", "token", "bytes"]
    return Group(ruled_title(heading("Id by id", palette), palette), quick_table(headers, list(rows), palette))


def _rows(result: SideBySide, palette: Palette) -> Iterator[list[Text]]:
    our_indexes = count(result.start)
    their_indexes = count(result.start)
    for column in result.columns:
        ink = QUIET_INKS[0] if column.agrees else DISPUTED_INKS[0]
        sign = Text() if column.agrees else say("≠", f"bold {palette.warning}")
        for ours, theirs in zip_longest(column.ours, column.theirs):
            yield [*_side(ours, our_indexes, ink, palette), sign, *_side(theirs, their_indexes, ink, palette)]


def _side(token: Spelled | None, indexes: Iterator[int], ink: int, palette: Palette) -> list[Text]:
    if token is None:
        return [Text()] * 4
    drawn = brief_chip(token.bytes, ink, palette)
    return [say(next(indexes), palette.muted), say(token.id), drawn, brief_hex(token.bytes, palette)]
