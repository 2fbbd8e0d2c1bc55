"""Anything that can be drawn, as SVG or as HTML that loads nothing from anywhere."""

import io
from pathlib import Path

from rich.console import Console, RenderableType

from inspector.display.export.html import as_html
from inspector.display.export.svg import as_svg
from inspector.display.palette import Palette
from inspector.errors import TokviewError

_COLUMNS = 100
_WRITER_OF_SUFFIX = {".svg": as_svg, ".html": as_html, ".htm": as_html}


def exported(renderable: RenderableType, palette: Palette, path: Path) -> bytes:
    """In the format that the path's suffix names."""
    writer = _WRITER_OF_SUFFIX.get(path.suffix.lower())
    if not writer:
        raise TokviewError(f"{path}: an export is an .svg or an .html file")
    console = Console(file=io.StringIO(), width=_COLUMNS, color_system="truecolor", legacy_windows=False)
    lines = console.render_lines(renderable, pad=False)
    return writer(lines, palette).encode()
