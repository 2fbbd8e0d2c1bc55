"""The pairs and merges of a BPE as it is learned."""

from collections.abc import Iterable, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from inspector.analysis.learn.train import Learned, Pair
from inspector.display.palette import QUIET_INKS, STRONG_INKS, Palette
from inspector.display.text import chip, plural, say, table

# What the count and the pointer take from a row of the pairs' chart.
_COUNT_CELLS = 6
_BYTES_SHOWN = 64


def progress_line(learned: Learned) -> str:
    compression = learned.byte_count / max(learned.token_count, 1)
    sizes = f"{plural(len(learned.merges), 'merge')} · vocabulary {learned.vocabulary_size:,}"
    return f"{sizes} · {plural(learned.token_count, 'token')} · {compression:.2f} bytes each"


def token_chip(data: bytes, palette: Palette, shade: int) -> Text:
    """With no split, a token can be as long as the text."""
    if len(data) <= _BYTES_SHOWN:
        return chip(data, palette, shade)
    return chip(data[:_BYTES_SHOWN], palette, shade) + say(f"… ({len(data):,} bytes)", palette.muted)


def pair_chips(pair: Pair, palette: Palette, inks: Sequence[int] = QUIET_INKS) -> Text:
    left = token_chip(pair.left, palette, inks[0])
    right = token_chip(pair.right, palette, inks[1])
    return Text.assemble(left, (" + ", palette.muted), right)


def pair_chart(pairs: Sequence[Pair], palette: Palette, width: int, *, points: bool = True) -> RenderableType:
    """The first pair is the one that is merged next. It stands out if the chart `points`."""
    if not pairs:
        return say("No pair is left.", palette.muted)
    half_width = width // 2
    chart = Table.grid(padding=(0, 1))
    for justify in ("left", "left", "right", "left"):
        chart.add_column(justify=justify, no_wrap=True, max_width=max(half_width, _COUNT_CELLS))
    most = pairs[0].occurrences
    for place, pair in enumerate(pairs):
        pointer = " "
        colour = palette.accent
        inks = QUIET_INKS
        if place == 0 and points:
            inks = STRONG_INKS
            pointer = "▶"
            colour = palette.warning
        length = round(pair.occurrences / most * (half_width - _COUNT_CELLS))
        share = Text("━" * max(length, 1), colour)
        count = say(f"{pair.occurrences:,}")
        chart.add_row(say(pointer, palette.warning), pair_chips(pair, palette, inks), count, share)
    return chart


def learned_merges(learned: Learned, ranks: Iterable[int], palette: Palette) -> RenderableType:
    rows = []
    for rank in ranks:
        merge = learned.merges[rank]
        token = token_chip(merge.left + merge.right, palette, 2)
        rows.append([str(rank), pair_chips(merge, palette), token, merge.occurrences])
    return table([">rank", "pair", "token", ">count"], rows, palette)
