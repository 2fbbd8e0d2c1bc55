"""A summary for the terminal and for slides, and the words that its Markdown shares."""

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.compare.costs import Cost, fewest_tokens, is_ranked
from inspector.analysis.compare.summary import Cut, Summary
from inspector.display.compare.costs import brief_cost
from inspector.display.faces import Mark
from inspector.display.palette import DISPUTED_INKS, Palette
from inspector.display.text import bar, chips, heading, plural, say, table

_BAR_WIDTH = 24


def headline(summary: Summary) -> str:
    size = plural(summary.size, "byte")
    if len(summary.names) == 1:
        return size
    return f"{size}, {plural(sum(summary.kinds.values()), 'disagreement')}"


def standing(cost: Cost, summary: Summary) -> str:
    """Nothing for a family that is alone, or is not ranked because it loses text."""
    if len(summary.costs) == 1 or not is_ranked(cost, summary.costs):
        return ""
    fewest = fewest_tokens(summary.costs)
    excess = cost.tokens - fewest
    if not excess:
        return "fewest"
    return f"+{excess:,} ({excess / max(fewest, 1):.1%})"


def kinds_line(summary: Summary) -> str:
    return " · ".join(f"{kind}: {count:,}" for kind, count in summary.kinds.items())


def left_out_note(summary: Summary) -> str:
    listed = sum(difference.times for difference in summary.differences)
    left_out = sum(summary.kinds.values()) - listed
    if not left_out:
        return ""
    return f"Not listed: {plural(left_out, 'disagreement')}."


def shown_tokens(cut: Cut) -> list[bytes]:
    if cut.more:
        return [*cut.tokens, f"…+{cut.more:,}".encode()]
    return cut.tokens or [Mark.DROPPED.encode()]


def summary_report(summary: Summary, palette: Palette) -> RenderableType:
    parts = [heading(headline(summary), palette), _counts(summary, palette)]
    if summary.differences:
        parts += [Text(), heading("The costliest disagreements", palette), _differences(summary, palette)]
        notes = filter(None, [left_out_note(summary), kinds_line(summary)])
        parts += [Text(), *(say(note, palette.muted) for note in notes)]
    return Group(*parts)


def _counts(summary: Summary, palette: Palette) -> RenderableType:
    most = max(cost.tokens for cost in summary.costs)
    rows = []
    for name, cost in zip(summary.names, summary.costs):
        length = bar(cost.tokens / max(most, 1), _BAR_WIDTH, palette.accent)
        rows.append([name, brief_cost(cost), standing(cost, summary), length])
    return table(["family", ">tokens", ">", ""], rows, palette)


def _differences(summary: Summary, palette: Palette) -> RenderableType:
    rows = []
    for difference in summary.differences:
        cuts = [chips(shown_tokens(cut), palette, inks=DISPUTED_INKS) for cut in difference.cuts]
        rows.append([difference.times, *cuts])
    return table([">times", *summary.names], rows, palette)
