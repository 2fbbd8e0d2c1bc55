"""What a count left out, and why."""

import os

from rich.console import RenderableType
from rich.text import Text

from inspector.analysis.data.tallies import Counts, Skipped, Tally
from inspector.display.escape import one_line
from inspector.display.palette import Palette
from inspector.display.text import say, table

_NAMES_SHOWN = 5
_ENCODING_ADVICE = "name the encoding with --encoding"
_ADVICE = {
    Skipped.IGNORED: "--no-ignore counts what git ignores",
    Skipped.NOT_UTF_8: _ENCODING_ADVICE,
    Skipped.WRONG_ENCODING: _ENCODING_ADVICE,
}


def shown_name(tally: Tally) -> str:
    """A folder ends with a slash."""
    if tally.is_folder and not tally.name.endswith(os.sep):
        return one_line(tally.name + os.sep)
    return one_line(tally.name)


def by_reason(counts: Counts) -> dict[Skipped, list[Tally]]:
    """Folders come first, as each may stand for many files."""
    skipped = sorted(counts.skipped, key=lambda tally: not tally.is_folder)
    groups = {}
    for reason in Skipped:
        if group := [tally for tally in skipped if tally.skipped is reason]:
            groups[reason] = group
    return groups


def skipped_note(tally: Tally) -> str:
    note = f"{shown_name(tally)} is skipped: {tally.skipped}"
    if tally.detail:
        return f"{note} ({tally.detail})"
    return note


def why_nothing_counted(counts: Counts) -> str:
    skipped = counts.skipped
    if not skipped:
        return "nothing to count: there are no files there"
    if len(skipped) == 1 and skipped[0].skipped is not Skipped.IGNORED:
        return f"nothing to count: {skipped_note(skipped[0])}"
    parts = []
    for reason, group in by_reason(counts).items():
        part = f"{len(group):,} {reason}"
        if reason in _ADVICE:
            part += f" ({_ADVICE[reason]})"
        parts.append(part)
    return f"nothing to count: everything is skipped: {', '.join(parts)}"


def skipped_table(counts: Counts, palette: Palette) -> RenderableType:
    """A row for each reason, with its first few names."""
    rows = []
    for reason, group in by_reason(counts).items():
        lines = [_entry(tally, palette) for tally in group[:_NAMES_SHOWN]]
        if len(group) > _NAMES_SHOWN:
            lines.append(say(f"and {len(group) - _NAMES_SHOWN:,} more; --format csv lists all", palette.muted))
        if reason in _ADVICE:
            lines.append(say(f"({_ADVICE[reason]})", palette.muted))
        rows.append([reason.value, len(group), Text("\n").join(lines)])
    return table(["skipped", ">", ""], rows, palette)


def _entry(tally: Tally, palette: Palette) -> Text:
    entry = say(shown_name(tally))
    if tally.detail and tally.skipped not in _ADVICE:
        entry.append(f" ({one_line(tally.detail)})", palette.muted)
    return entry
