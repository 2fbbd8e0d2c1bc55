"""Anything that can be drawn, as SVG or as HTML that loads nothing from anywhere."""

import io
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

import regex
from rich.cells import cell_len
from rich.color import Color
from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style

from inspector.display.palette import Palette
from inspector.errors import TokviewError

_COLUMNS = 100
# In pixels.
_CELL_WIDTH = 9
_CELL_HEIGHT = 20
_FONT_SIZE = 15
_UNDERLINE_DEPTH = 18
_MARGIN = 14
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas, 'Noto Sans Mono CJK SC', monospace"
# Other scripts come from other fonts, with other widths, so each run of them is placed on the grid by itself.
_RUNS = regex.compile(r"[!-~]+(?!\p{M})|[\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Thai}\p{M}]+|(?! )\X")


class _Css(NamedTuple):
    colour: str
    background: str
    font_rules: str
    underlined: bool


def _hex(colour: Color | None, default: str) -> str:
    if colour is None or colour.is_default:
        return default
    return colour.get_truecolor().hex


def _css(segment: Segment, palette: Palette) -> _Css:
    style = segment.style or Style()
    rules = []
    if style.bold:
        rules.append("font-weight:bold")
    if style.italic:
        rules.append("font-style:italic")
    colour = _hex(style.color, palette.text)
    background = _hex(style.bgcolor, palette.background)
    css = _Css(colour, background, ";".join(rules), bool(style.underline))
    if style.reverse:
        return css._replace(colour=background, background=colour)
    return css


def _rectangle(left: int, top: int, width: int, height: int, colour: str) -> str:
    return f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="{colour}"/>'


def _svg_texts(text: str, left: int, top: int, css: _Css) -> Iterator[str]:
    baseline = top + _FONT_SIZE
    for run in _RUNS.finditer(text):
        before = text[: run.start()]
        x = left + cell_len(before) * _CELL_WIDTH
        length = cell_len(run[0]) * _CELL_WIDTH
        place = f'x="{x}" y="{baseline}" textLength="{length}" lengthAdjust="spacingAndGlyphs"'
        look = f'fill="{css.colour}" style="{css.font_rules}"'
        yield f"<text {place} {look}>{escape(run[0])}</text>"


def _svg_elements(lines: Sequence[Sequence[Segment]], palette: Palette) -> list[str]:
    """All the backgrounds come first, so that none covers a letter that overhangs its cell."""
    backgrounds = []
    foregrounds = []
    for row, line in enumerate(lines):
        top = _MARGIN + row * _CELL_HEIGHT
        left = _MARGIN
        for segment in line:
            css = _css(segment, palette)
            width = cell_len(segment.text) * _CELL_WIDTH
            if css.background != palette.background:
                backgrounds.append(_rectangle(left, top, width, _CELL_HEIGHT, css.background))
            if css.underlined:
                foregrounds.append(_rectangle(left, top + _UNDERLINE_DEPTH, width, 1, css.colour))
            foregrounds.extend(_svg_texts(segment.text, left, top, css))
            left += width
    return backgrounds + foregrounds


def _columns_in(line: Sequence[Segment]) -> int:
    return sum(segment.cell_length for segment in line)


def as_svg(lines: Sequence[Sequence[Segment]], palette: Palette) -> str:
    columns = max(map(_columns_in, lines), default=0)
    width = columns * _CELL_WIDTH + 2 * _MARGIN
    height = len(lines) * _CELL_HEIGHT + 2 * _MARGIN
    elements = "\n".join(_svg_elements(lines, palette))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{_FONTS}" font-size="{_FONT_SIZE}" style="font-variant-ligatures:none" direction="ltr">\n'
        f'<rect width="100%" height="100%" rx="8" fill="{palette.background}"/>\n{elements}\n</svg>\n'
    )


def _html_span(segment: Segment, palette: Palette) -> str:
    css = _css(segment, palette)
    rules = f"color:{css.colour};background:{css.background};{css.font_rules}"
    if css.underlined:
        rules += ";text-decoration:underline"
    if not segment.text.isascii():
        # Its font may have other widths, so it is held to its columns.
        rules = f"display:inline-block;width:{segment.cell_length}ch;{rules}"
    return f'<span style="{rules}">{escape(segment.text)}</span>'


def as_html(lines: Sequence[Sequence[Segment]], palette: Palette) -> str:
    html_lines = []
    for line in lines:
        html_lines.append("".join(_html_span(segment, palette) for segment in line))
    body = "\n".join(html_lines)
    return (
        f'<!DOCTYPE html>\n<html><head><meta charset="utf-8"><title>tokview</title></head>\n'
        f'<body style="background:{palette.background};margin:2em">\n'
        f'<pre style="font:18px/1.35 {_FONTS};font-variant-ligatures:none">{body}</pre>\n</body></html>\n'
    )


_WRITER_OF_SUFFIX = {".svg": as_svg, ".html": as_html, ".htm": as_html}


def exported(renderable: RenderableType, palette: Palette, path: Path) -> bytes:
    """In the format that the path's suffix names."""
    writer = _WRITER_OF_SUFFIX.get(path.suffix.lower())
    if not writer:
        raise TokviewError(f"{path}: an export is an .svg or an .html file")
    console = Console(file=io.StringIO(), width=_COLUMNS, color_system="truecolor", legacy_windows=False)
    lines = console.render_lines(renderable, pad=False)
    return writer(lines, palette).encode()
