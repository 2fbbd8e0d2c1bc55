"""Anything that can be drawn, as SVG or as HTML that loads nothing from anywhere."""

import io
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.segment import Segment

from inspector.display.export.css import SEGMENTS_CACHED
from inspector.display.export.html import html_pieces
from inspector.display.export.svg import svg_pieces
from inspector.display.palette import Palette
from inspector.errors import TokviewError

_COLUMNS = 100
_WRITER_OF_SUFFIX = {".svg": svg_pieces, ".html": html_pieces, ".htm": html_pieces}


def _lines(renderable: RenderableType) -> Iterator[list[Segment]]:
    """As `Segment.split_and_crop_lines` gives them, but each different text is measured only once."""
    console = Console(file=io.StringIO(), width=_COLUMNS, color_system="truecolor", legacy_windows=False)
    columns_of = lru_cache(SEGMENTS_CACHED)(cell_len)
    for line in Segment.split_lines(console.render(renderable)):
        if sum(map(columns_of, map(attrgetter("text"), line))) > _COLUMNS:
            yield Segment.adjust_line_length(line, _COLUMNS)
        else:
            yield line


def export_pieces(renderable: RenderableType, palette: Palette, path: Path) -> Iterator[bytes]:
    """In the format that the path's suffix names."""
    writer = _WRITER_OF_SUFFIX.get(path.suffix.lower())
    if not writer:
        raise TokviewError(f"{path}: an export is an .svg or an .html file")
    return map(str.encode, writer(_lines(renderable), palette))


def exported(renderable: RenderableType, palette: Palette, path: Path) -> bytes:
    return b"".join(export_pieces(renderable, palette, path))
