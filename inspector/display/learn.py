"""A BPE as it is learned, and a real one as it grows."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from inspector.analysis.learn.train import Pair, Trainer
from inspector.display.palette import Palette
from inspector.display.text import bar, chip, plural, say, table

_HEIGHTS = " ▁▂▃▄▅▆▇█"


def progress_line(trainer: Trainer) -> str:
    compression = trainer.byte_count / max(trainer.token_count, 1)
    sizes = f"{plural(len(trainer.merges), 'merge')} · vocabulary {len(trainer.entries):,}"
    return f"{sizes} · {plural(trainer.token_count, 'token')} · {compression:.2f} bytes each"


def _halves(pair: Pair, palette: Palette) -> Text:
    return Text.assemble(chip(pair.left, palette), (" + ", palette.muted), chip(pair.right, palette, 1))


def pair_chart(trainer: Trainer, wanted: int, palette: Palette, width: int) -> RenderableType:
    pairs = trainer.commonest(wanted)
    chart = Table.grid(padding=(0, 1))
    for justify in ("left", "left", "right", "left"):
        chart.add_column(justify=justify, no_wrap=True, max_width=max(width // 2, 6))
    for n, pair in enumerate(pairs):
        share = bar(pair.occurrences / pairs[0].occurrences, width // 2 - 6, palette.accent if n else palette.warning)
        chart.add_row(
            say(" " if n else "▶", palette.warning), _halves(pair, palette), say(f"{pair.occurrences:,}"), share
        )
    return chart if pairs else say("No pair is left.", palette.muted)


def learned_merges(trainer: Trainer, ranks: Sequence[int], palette: Palette) -> RenderableType:
    merges = ((rank, trainer.merges[rank]) for rank in ranks)
    rows = ((str(rank), _halves(m, palette), chip(m.left + m.right, palette, 2), m.occurrences) for rank, m in merges)
    return table([">rank", "pair", "token", ">count"], rows, palette)


def _short(number: int) -> str:
    return f"{number // 1000}k" if number >= 1000 else str(number)


def curve_chart(
    stops: Sequence[int], counts: Sequence[int], current: int, palette: Palette, width: int, height: int
) -> RenderableType:
    """Token count against the number of merges, a column for each stop."""
    top = max(*counts, 1)
    margin = len(f"{top:,}") + 1
    step = max(min((width - margin) // len(stops), 7), 1)
    lines = []
    for row in reversed(range(height)):
        line = say((f"{top:,}" if row == height - 1 else "" if row else "0").rjust(margin - 1) + " ", palette.muted)
        for at, count in enumerate(counts):
            block = _HEIGHTS[max(0, min(round(count / top * height * 8) - row * 8, 8))]
            line.append(
                block * max(step - 1, 1) + " " * (step > 1), palette.warning if at == current else palette.accent
            )
        lines.append(line)
    every = 1 if step > 4 else 2 if step > 2 else 5
    axis = "".join(_short(stop).ljust(step * every) for stop in stops[::every])
    pointer = " " * (margin + current * step) + "▲" * max(step - 1, 1)
    lines += say(pointer, palette.warning), say(" " * margin + axis.rstrip(), palette.muted)
    return Group(Text("\n", no_wrap=True, overflow="crop").join(lines))
