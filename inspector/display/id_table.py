"""Ids one under another, with all that is known of each. A tall screen has room for it under its answer."""

from collections.abc import Callable, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.display.escape import one_line
from inspector.display.palette import QUIET_INKS, Palette
from inspector.display.ranks import priority_name, priority_text
from inspector.display.text import chip, heading, quick_table, ruled_title, say
from inspector.engine.tokenizer import Tokenizer

# In rows of the terminal.
TALL = 36
IDS_LISTED = 40
_BYTES_SHOWN = 12
_WIDEST_TOKEN = 24


def id_table(
    title: str, tokenizer: Tokenizer, ids: Sequence[int], note_at: Callable[[int], str], palette: Palette
) -> RenderableType:
    """Of the first ids. `note_at` is given an index."""
    rows = []
    for index, id in enumerate(ids[:IDS_LISTED]):
        figures = _figures(tokenizer, id, QUIET_INKS[index % 2], palette)
        rows.append([say(index, palette.muted), say(id), *figures, say(note_at(index))])
    headers = [">index", ">id", "token", "bytes", "spelling", f">{priority_name(tokenizer)}", ""]
    detail = f"the first {IDS_LISTED} of {len(ids):,}" if len(ids) > IDS_LISTED else ""
    return Group(Text(), ruled_title(heading(title, palette, detail), palette), quick_table(headers, rows, palette))


def _figures(tokenizer: Tokenizer, id: int, ink: int, palette: Palette) -> list[Text]:
    vocabulary = tokenizer.vocabulary
    if not 0 <= id < vocabulary.size:
        return [Text()] * 4
    data = vocabulary.bytes_of(id)
    spelling = say(one_line(vocabulary.spelling(id)))
    spelling.truncate(_WIDEST_TOKEN, overflow="ellipsis")
    return [brief_chip(data, ink, palette), brief_hex(data, palette), spelling, say(priority_text(tokenizer, id))]


def brief_chip(data: bytes, ink: int, palette: Palette) -> Text:
    drawn = chip(data, palette, ink)
    drawn.truncate(_WIDEST_TOKEN, overflow="ellipsis")
    return drawn


def brief_hex(data: bytes, palette: Palette) -> Text:
    more = " …" if len(data) > _BYTES_SHOWN else ""
    return say(data[:_BYTES_SHOWN].hex(" ") + more, palette.muted)
