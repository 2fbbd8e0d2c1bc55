"""How long rows or files are in each family: a table of figures, and histograms."""

from collections.abc import Iterator, Sequence
from math import ceil

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from inspector.analysis.data.sets.summary import Bin, DataSummary, Lengths
from inspector.display.escape import one_line
from inspector.display.palette import Palette
from inspector.display.text import FILLED_CELLS, bar, header_text, say, table

HISTOGRAM_BINS = 12
_WIDEST_BAR = 30
_NARROWEST_BAR = 3
_NARROWEST_SPARKS = 16
_WIDEST_SPARKS = 60
_COLUMN_GAP = 2
_UNKNOWN = "–"
# Where there is no room for all, these go first.
_SPARE_COLUMNS = (">to best", ">limit", ">p50", ">p95", ">reply cut")

Columns = dict[str, list[Text]]


class LengthsTable:
    """With `has_sparks`, a small histogram of each family takes any room that is left."""

    def __init__(self, summary: DataSummary, palette: Palette, *, has_sparks: bool = False) -> None:
        self._summary = summary
        self._palette = palette
        self._has_sparks = has_sparks
        self._families = range(len(summary.names))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        columns = self._columns()
        for header in _SPARE_COLUMNS:
            if _width_of(columns) > options.max_width:
                columns.pop(header, None)
        spare = options.max_width - _width_of(columns) - _COLUMN_GAP
        if self._has_sparks and spare >= _NARROWEST_SPARKS:
            columns |= self._spark_column(min(spare, _WIDEST_SPARKS))
        yield table(list(columns), zip(*columns.values()), self._palette)
        if caveats := " ".join(self._caveats()):
            yield say(caveats, self._palette.warning)

    def _columns(self) -> Columns:
        """One that has nothing to say is left out."""
        summary = self._summary
        lengths = summary.lengths
        columns = {"family": [say(one_line(name)) for name in summary.names]}
        columns[">tokens"] = list(map(self._total, self._families))
        if len(lengths) > 1:
            columns[">to best"] = list(map(self._ratio, self._families))
        columns[">p50"] = [_figure(each.percentile(50)) for each in lengths]
        columns[">p95"] = [_figure(each.percentile(95)) for each in lengths]
        columns[">max"] = [_figure(each.longest) for each in lengths]
        has_replies = any(each.trained < each.masked_total for each in lengths)
        if has_replies:
            columns[">trained"] = list(map(_trained_share, lengths))
        if any(summary.limits):
            columns |= self._limit_columns()
        if any(summary.limits) and has_replies:
            columns[">reply cut"] = [self._alarming(summary.cut_off(family)) for family in self._families]
        return columns

    def _limit_columns(self) -> Columns:
        limits = self._summary.limits
        over = [self._alarming(self._summary.over_limit(family)) for family in self._families]
        if len(set(limits)) == 1:
            return {f">over {limits[0]:,}": over}
        return {">limit": list(map(_figure, limits)), ">too long": over}

    def _total(self, family: int) -> Text:
        lengths = self._summary.lengths[family]
        if lengths.lost or self._summary.unrendered(family):
            return say(f"! {lengths.total:,}", self._palette.warning)
        return _figure(lengths.total)

    def _ratio(self, family: int) -> Text:
        ratio = self._summary.ratio_to_best(family)
        if ratio is None:
            return say(_UNKNOWN)
        return say(f"{ratio:.2f}×", self._palette.good if ratio == 1 else "")

    def _alarming(self, count: int) -> Text:
        return say(f"{count:,}", self._palette.bad if count else "")

    def _spark_column(self, width: int) -> Columns:
        bins = self._summary.histogram(width)
        if not bins:
            return {}
        most = max(max(each.rows) for each in bins)
        cells = []
        for family in self._families:
            # Rounding up lets even one row show.
            heights = [ceil(each.rows[family] / most * (len(FILLED_CELLS) - 1)) for each in bins]
            cells.append(Text("".join(FILLED_CELLS[height] for height in heights), _colour_of(family, self._palette)))
        return {_axis(bins): cells}

    def _caveats(self) -> Iterator[str]:
        """What makes a family's total smaller than it should be."""
        summary = self._summary
        lost = self._by_family([lengths.lost for lengths in summary.lengths])
        unrendered = self._by_family(list(map(summary.unrendered, self._families)))
        if lost:
            yield f"! Bytes lost: {lost}."
        if unrendered:
            yield f"! Rows that the template refuses: {unrendered}."

    def _by_family(self, counts: Sequence[int]) -> str:
        return ", ".join(f"{one_line(name)} {count:,}" for name, count in zip(self._summary.names, counts) if count)


def _width_of(columns: Columns) -> int:
    widths = [max(len(header_text(header)), *map(len, cells)) for header, cells in columns.items()]
    return sum(widths) + _COLUMN_GAP * (len(widths) - 1)


def _figure(number: int | None) -> Text:
    return say(_UNKNOWN if number is None else f"{number:,}")


def _trained_share(lengths: Lengths) -> Text:
    share = lengths.trained_share
    return say(_UNKNOWN if share is None else f"{share:.1%}")


def _axis(bins: Sequence[Bin]) -> str:
    """`0 ······ 1,200+`, as wide as the bins."""
    last = f" {bins[-1].start:,}+"
    return "0 ".ljust(len(bins) - len(last), "·") + last


def _colour_of(family: int, palette: Palette) -> str:
    return palette.chart[family % len(palette.chart)]


class Histogram:
    """A column of bars for each family, as wide as there is room for."""

    def __init__(self, summary: DataSummary, palette: Palette, noun: str = "row") -> None:
        self._header = f"tokens a {noun}"
        self._names = summary.names
        self._bins = summary.histogram(HISTOGRAM_BINS)
        self._palette = palette

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if not self._bins:
            return
        most = max(max(each.rows) for each in self._bins)
        count_width = len(f"{most:,}")
        range_width = max(len(self._header), len(_range_of(self._bins[-1])))
        room = (options.max_width - range_width) // len(self._names)
        bar_width = max(min(room - count_width - 4, _WIDEST_BAR), _NARROWEST_BAR)
        rows = []
        for each in self._bins:
            cells = [self._cell(family, count, most, count_width, bar_width) for family, count in enumerate(each.rows)]
            rows.append([_range_of(each), *cells])
        yield table([f">{self._header}", *map(one_line, self._names)], rows, self._palette)

    def _cell(self, family: int, count: int, most: int, count_width: int, bar_width: int) -> Text:
        if not count:
            return say("·".rjust(count_width), self._palette.muted)
        # Even one row among a million shows.
        share = max(count / most, 1 / (8 * bar_width))
        return Text.assemble(
            f"{count:,} ".rjust(count_width + 1), bar(share, bar_width, _colour_of(family, self._palette))
        )


def _range_of(each: Bin) -> str:
    if each.end == each.start + 1:
        return f"{each.start:,}"
    return f"{each.start:,}–{each.end - 1:,}"
