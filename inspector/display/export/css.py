"""What SVG and HTML have in common: fonts, and a style as colours."""

from functools import lru_cache
from html import escape
from typing import NamedTuple

from rich.color import Color
from rich.style import Style

from inspector.display.palette import Palette

FONTS = "'DejaVu Sans Mono', Menlo, Consolas, 'Noto Sans Mono CJK SC', monospace"
# What each of those fonts has: Latin, Greek, Cyrillic and a few signs. The rest comes from fonts with other widths.
ON_GRID = r"[\x20-~¡-¬®-žΑ-Ωά-ώЀ-џ‹›–…≈─│]"
# A text has millions of tokens, and far fewer different ones.
SEGMENTS_CACHED = 1 << 14


class Pen(NamedTuple):
    colour: str
    bold: bool = False
    italic: bool = False


class Css(NamedTuple):
    pen: Pen
    background: str
    underlined: bool = False


def _hex(colour: Color | None, default: str) -> str:
    if colour is None or colour.is_default:
        return default
    return colour.get_truecolor().hex


@lru_cache
def css_of(style: Style | None, palette: Palette) -> Css:
    style = style or Style()
    colour = _hex(style.color, palette.text)
    background = _hex(style.bgcolor, palette.background)
    pen = Pen(colour, bool(style.bold), bool(style.italic))
    if style.reverse:
        return Css(pen._replace(colour=background), colour, bool(style.underline))
    return Css(pen, background, bool(style.underline))


def as_markup(text: str) -> str:
    return escape(text, quote=False)
