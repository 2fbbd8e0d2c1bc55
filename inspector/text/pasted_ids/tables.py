"""A table with lists in its cells, as pandas prints it or a CSV file holds it. Only its head names the lists."""

import re

from inspector.text.pasted_ids.found import Role, role_of

_HEAD = re.compile(r"[\w \t,;|\"]+")
_NAME = re.compile(r"\w+")
_CELL = re.compile(r"\[[-0-9,. ]*\]")


def with_cells_named(text: str) -> str:
    r"""
    >>> with_cells_named("  input_ids labels\n0 [7, 8] [-100, 8]")
    '  input_ids labels\ninput_ids: [7, 8]\nlabels: [-100, 8]'
    """
    lines = []
    names: list[str] = []
    for line in text.split("\n"):
        cells = _CELL.findall(line) if names else []
        if cells and len(cells) == len(names):
            lines += [f"{name}: {cell}" for name, cell in zip(names, cells)]
        else:
            names = _names_in_head(line) or names
            lines.append(line)
    return "\n".join(lines)


def _names_in_head(line: str) -> list[str]:
    """Those of the columns that hold lists, if there are several."""
    if not _HEAD.fullmatch(line):
        return []
    words = _NAME.findall(line)
    if any(map(str.isdecimal, words)):
        return []
    names = [word for word in words if role_of(word) is not Role.UNKNOWN]
    return names if len(names) > 1 else []
