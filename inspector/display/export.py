"""Anything that can be drawn, as SVG or as HTML that loads nothing from anywhere."""

import io
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

import regex
from rich.cells import cell_len
from rich.color import Color
from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style

from inspector.display.palette import Palette
from inspector.errors import TokviewError

_COLUMNS = 100
_CELL_WIDTH, _CELL_HEIGHT, _FONT_SIZE, _MARGIN = 9, 20, 15, 14
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas, 'Noto Sans Mono CJK SC', monospace"
# Other scripts come from other fonts, with other widths, so each run of them is placed on the grid by itself.
_RUNS = regex.compile(r"[!-~]+(?!\p{M})|[\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Thai}\p{M}]+|(?! )\X")


def _hex(colour: Color | None, default: str) -> str:
    return colour.get_truecolor().hex if colour and not colour.is_default else default


def _css(style: Style, palette: Palette) -> tuple[str, str, str]:
    """The colour, the background and the rest."""
    colours = _hex(style.color, palette.text), _hex(style.bgcolor, palette.background)
    rules = {"font-weight:bold": style.bold, "font-style:italic": style.italic}
    return (
        *(colours[::-1] if style.reverse else colours),
        ";".join(rule for rule, applies in rules.items() if applies),
    )


def _svg_shapes(lines: Iterable[Sequence[Segment]], palette: Palette) -> Iterator[tuple[int, str]]:
    """Each shape, after the layer that it belongs on."""
    for row, line in enumerate(lines):
        column, top = 0, _MARGIN + row * _CELL_HEIGHT
        for text, style, _ in line:
            colour, background, rules = _css(style or Style(), palette)
            left = _MARGIN + column * _CELL_WIDTH
            if background != palette.background:
                size = f'width="{cell_len(text) * _CELL_WIDTH}" height="{_CELL_HEIGHT}"'
                yield 0, f'<rect x="{left}" y="{top}" {size} fill="{background}"/>'
            if style and style.underline:
                size = f'width="{cell_len(text) * _CELL_WIDTH}" height="1"'
                yield 1, f'<rect x="{left}" y="{top + _CELL_HEIGHT - 2}" {size} fill="{colour}"/>'
            for run in _RUNS.finditer(text):
                place = f'x="{left + cell_len(text[: run.start()]) * _CELL_WIDTH}" y="{top + _FONT_SIZE}"'
                fit = f'textLength="{cell_len(run[0]) * _CELL_WIDTH}" lengthAdjust="spacingAndGlyphs"'
                yield 1, f'<text {place} {fit} fill="{colour}" style="{rules}">{escape(run[0])}</text>'
            column += cell_len(text)


def as_svg(lines: Sequence[Sequence[Segment]], palette: Palette) -> str:
    columns = max((sum(segment.cell_length for segment in line) for line in lines), default=0)
    width, height = columns * _CELL_WIDTH + 2 * _MARGIN, len(lines) * _CELL_HEIGHT + 2 * _MARGIN
    shapes = "\n".join(shape for _, shape in sorted(_svg_shapes(lines, palette), key=lambda shape: shape[0]))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{_FONTS}" font-size="{_FONT_SIZE}" style="font-variant-ligatures:none" direction="ltr">\n'
        f'<rect width="100%" height="100%" rx="8" fill="{palette.background}"/>\n{shapes}\n</svg>\n'
    )


def as_html(lines: Sequence[Sequence[Segment]], palette: Palette) -> str:
    def span(segment: Segment) -> str:
        colour, background, rules = _css(segment.style or Style(), palette)
        fit = "" if segment.text.isascii() else f"display:inline-block;width:{segment.cell_length}ch;"
        rules += ";text-decoration:underline" * bool(segment.style and segment.style.underline)
        return f'<span style="{fit}color:{colour};background:{background};{rules}">{escape(segment.text)}</span>'

    body = "\n".join("".join(map(span, line)) for line in lines)
    return (
        f'<!DOCTYPE html>\n<html><head><meta charset="utf-8"><title>tokview</title></head>\n'
        f'<body style="background:{palette.background};margin:2em">\n'
        f'<pre style="font:18px/1.35 {_FONTS};font-variant-ligatures:none">{body}</pre>\n</body></html>\n'
    )


def exported(renderable: RenderableType, palette: Palette, path: Path) -> bytes:
    """In the format that the path's suffix names."""
    writer = {".svg": as_svg, ".html": as_html, ".htm": as_html}.get(path.suffix.lower())
    if not writer:
        raise TokviewError(f"{path}: an export is an .svg or an .html file")
    console = Console(file=io.StringIO(), width=_COLUMNS, color_system="truecolor", legacy_windows=False)
    return writer(console.render_lines(renderable, pad=False), palette).encode()
