"""Makes a normaliser's changes to a text, and notes the edits that lead back to the old one."""

from collections.abc import Iterable
from functools import lru_cache

from inspector.engine.records import Edit, width

# The start and end, in characters, of what is replaced, and the new text. A long text has very many, and bare tuples
# are several times quicker to make than records.
Replacement = tuple[int, int, str]
# The new text, and the edits that made it.
Rewritten = tuple[str, list[Edit]]


def apply_replacements(text: str, replacements: Iterable[Replacement]) -> Rewritten:
    """The replacements are in order, and do not overlap.

    >>> apply_replacements("ﬁx", [(0, 1, "fi")])
    ('fix', [Edit(at=0, new=2, old=3)])
    """
    parts: list[str] = []
    edits = []
    characters_read = 0
    bytes_written = 0
    for start, end, new in replacements:
        kept = text[characters_read:start]
        bytes_written += width(kept)
        new_width, own_edits = edits_between(text[start:end], new)
        for at, grown, shrunk in own_edits:
            edits.append(Edit(bytes_written + at, grown, shrunk))
        parts += kept, new
        characters_read = end
        bytes_written += new_width
    if not parts:
        return text, edits
    parts.append(text[characters_read:])
    return "".join(parts), edits


@lru_cache(maxsize=65536)
def edits_between(old: str, new: str) -> tuple[int, tuple[Edit, ...]]:
    """The width of `new`, and the least edits that make it: what both have in common keeps its own place."""
    if len(old) == len(new) == 1 and width(old) == width(new):
        # As in "A" to "a": no offset moves.
        edits = []
    elif new and new in old:
        # As in "   " to " ": only deletions.
        before, _, after = old.rpartition(new)
        edits = [
            Edit(at=0, new=0, old=width(before)),
            Edit(at=width(new), new=0, old=width(after)),
        ]
    elif old and old in new:
        # As in "猫" to " 猫 ": only insertions.
        before, _, after = new.partition(old)
        edits = [
            Edit(at=0, new=width(before), old=0),
            Edit(at=width(before + old), new=width(after), old=0),
        ]
    else:
        edits = [Edit(at=0, new=width(new), old=width(old))]
    real_edits = tuple(edit for edit in edits if edit.new or edit.old)
    return width(new), real_edits
