"""Anything that can be drawn, as SVG or as HTML that loads nothing from anywhere."""

import io
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console, RenderableType
from rich.segment import Segment

from inspector.display.export.html import html_pieces
from inspector.display.export.svg import svg_pieces
from inspector.display.palette import Palette
from inspector.errors import TokviewError

_COLUMNS = 100
_WRITER_OF_SUFFIX = {".svg": svg_pieces, ".html": html_pieces, ".htm": html_pieces}


class _Lines:
    """Drawn afresh each time that they are read. Both formats read them twice, and they may be too many to hold."""

    def __init__(self, renderable: RenderableType) -> None:
        self._renderable = renderable

    def __iter__(self) -> Iterator[list[Segment]]:
        console = Console(file=io.StringIO(), width=_COLUMNS, color_system="truecolor", legacy_windows=False)
        segments = console.render(self._renderable)
        return iter(Segment.split_and_crop_lines(segments, _COLUMNS, pad=False, include_new_lines=False))


def export_pieces(renderable: RenderableType, palette: Palette, path: Path) -> Iterator[bytes]:
    """In the format that the path's suffix names."""
    writer = _WRITER_OF_SUFFIX.get(path.suffix.lower())
    if not writer:
        raise TokviewError(f"{path}: an export is an .svg or an .html file")
    return map(str.encode, writer(_Lines(renderable), palette))


def exported(renderable: RenderableType, palette: Palette, path: Path) -> bytes:
    return b"".join(export_pieces(renderable, palette, path))
