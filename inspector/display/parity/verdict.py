"""What the Parity screen says above the tokens."""

from rich.console import RenderableType
from rich.text import Text

from inspector.analysis.parity.side_by_side import SideBySide
from inspector.display.escape import one_line
from inspector.display.palette import Palette
from inspector.display.parity.reports import NOT_SOUGHT, example_line
from inspector.display.text import grid, plural, say

# So that the values start where the tokens below them do.
_LABEL_WIDTH = len("smallest")


def outcome(result: SideBySide) -> str:
    if result.at is None:
        return f"✓ identical · {plural(result.our_count, 'id')}"
    return f"✗ the ids part at index {result.at:,} · ours {result.our_count:,}, theirs {result.their_count:,}"


def causes(result: SideBySide, palette: Palette) -> RenderableType:
    rows = []
    for reason in result.reasons:
        name = say(f"{reason.cause}: ", f"bold {palette.warning}")
        rows.append(("cause", Text.assemble(name, one_line(reason.detail))))
        if reason.smallest:
            rows.append(("smallest", example_line(reason.smallest, palette)))
    if result.at is not None and not result.reasons:
        rows.append(("cause", say(NOT_SOUGHT)))
    for note in result.notes:
        rows.append(("note", say(note, palette.muted)))
    return grid([(name.ljust(_LABEL_WIDTH), value) for name, value in rows], palette)
