"""Colours. Any two that can touch stay apart for colour-blind readers too, and none is the only signal.

There is little room to move one: `tests/display/test_palettes.py` measures every pair.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from rich.color import Color
from rich.style import Style


class Ink(IntEnum):
    """What a cell is. The tokens of a family that is shown alone take the first few values in turn."""

    TOKEN = 0
    SPECIAL = 5
    UNKNOWN = 6
    # For one that follows another of its sort.
    SPECIAL_2 = 7
    UNKNOWN_2 = 8
    DROPPED = 9
    FLAG = 10
    PLAIN = 11
    # Where the families agree, and where they differ; see `shades.py`.
    QUIET_1 = 12
    QUIET_2 = 13
    QUIET_3 = 14
    STRONG_1 = 15
    STRONG_2 = 16
    STRONG_3 = 17
    LIMIT = 18


TOKEN_COLOURS = Ink.SPECIAL.value
QUIET_INKS = (Ink.QUIET_1, Ink.QUIET_2, Ink.QUIET_3)
STRONG_INKS = (Ink.STRONG_1, Ink.STRONG_2, Ink.STRONG_3)
# For a disagreement that is shown by itself.
DISPUTED_INKS = STRONG_INKS[:2]
SPECIAL_INKS = (Ink.SPECIAL, Ink.SPECIAL_2)
UNKNOWN_INKS = (Ink.UNKNOWN, Ink.UNKNOWN_2)
_BOLD_INKS = (*SPECIAL_INKS, Ink.FLAG, Ink.LIMIT)
_MID_BRIGHTNESS = 0.5


def ink_beside(ink: int) -> int:
    """The ink for a token whose own is that of the token before it."""
    if ink < TOKEN_COLOURS:
        return (ink + 1) % TOKEN_COLOURS
    for inks in (QUIET_INKS, STRONG_INKS, SPECIAL_INKS, UNKNOWN_INKS):
        if ink == inks[-1]:
            return inks[0]
        if ink in inks:
            return inks[-1]
    return ink


class Letters(NamedTuple):
    """The colours of a token's text, and of the signs that stand for its blanks and bytes."""

    normal: str
    faint: str


@dataclass(frozen=True, eq=False)
class Palette:
    name: str
    background: str
    surface: str
    text: str
    muted: str
    rule: str
    accent: str
    good: str
    warning: str
    bad: str
    selection: str
    chart: tuple[str, ...]
    # What is written on a dark fill, and on a light one.
    on_dark: Letters
    on_light: Letters
    # The fills behind tokens, one for each ink of the sort. A sort that has none is drawn on the background.
    tokens: tuple[str, ...]
    quiet: tuple[str, ...]
    strong: tuple[str, ...]
    special: tuple[str, ...]
    unknown: tuple[str, ...]
    # Two, so that lit neighbours stay apart.
    lit: tuple[str, str]
    # With few colours or none, bars stand between tokens, disagreements are underlined, and the highlight is reversed.
    is_plain: bool = False

    @cached_property
    def base(self) -> Style:
        return Style(color=self.text, bgcolor=self.background)

    @lru_cache(maxsize=None)  # noqa: B019, UP033 - there are only a few palettes
    def on_base(self, colour: str, bold: bool = False) -> Style:
        return Style(color=colour, bgcolor=self.background, bold=_if_set(bold))

    @lru_cache(maxsize=None)  # noqa: B019, UP033
    def style(
        self, ink: int, faint: bool = False, underlined: bool = False, lit: int = 0, rewritten: bool = False
    ) -> Style:
        """`lit` counts the lit tokens of a row from 1."""
        is_marked_strong = self.is_plain and ink in STRONG_INKS
        # Only in the place of a fill, since a terminal with 16 colours draws bold black as grey.
        is_bold_strong = is_marked_strong and not self.strong
        attributes = Style(
            bold=_if_set(ink in _BOLD_INKS or is_bold_strong),
            italic=_if_set(rewritten),
            underline=_if_set(underlined or is_marked_strong),
            reverse=_if_set(ink == Ink.LIMIT or (lit > 0 and self.is_plain)),
        )
        return self._colours(ink, lit, faint=faint) + attributes

    def _colours(self, ink: int, lit: int, *, faint: bool) -> Style:
        if lit and self.is_plain:
            return self.base
        if lit:
            return self._on_fill(self.lit[(lit - 1) % len(self.lit)], faint=faint)
        if ink in self._fills:
            return self._on_fill(self._fills[ink], faint=faint)
        if ink in (Ink.FLAG, Ink.LIMIT):
            return self.on_base(self.bad)
        if faint or ink == Ink.DROPPED:
            return self.on_base(self.muted)
        return self.base

    @cached_property
    def _fills(self) -> dict[int, str]:
        fills = dict(enumerate(self.tokens))
        fills.update(zip(QUIET_INKS, self.quiet))
        fills.update(zip(STRONG_INKS, self.strong))
        fills.update(zip(SPECIAL_INKS, self.special))
        fills.update(zip(UNKNOWN_INKS, self.unknown))
        return fills

    def _on_fill(self, fill: str, *, faint: bool) -> Style:
        letters = self.on_light if _is_light(fill) else self.on_dark
        colour = letters.faint if faint else letters.normal
        return Style(color=colour, bgcolor=fill)


def _is_light(colour: str) -> bool:
    """By the weights that television gives the three channels."""
    red, green, blue = Color.parse(colour).get_truecolor().normalized
    return 0.299 * red + 0.587 * green + 0.114 * blue > _MID_BRIGHTNESS


def _if_set(attribute: bool) -> bool | None:
    """To Rich, False turns an attribute off, while None leaves it as the text around has it."""
    return attribute or None


DARK = Palette(
    name="dark",
    background="#111318",
    surface="#1f232d",
    text="#dde1ea",
    muted="#8b93a7",
    rule="#3a4152",
    accent="#82aaff",
    good="#7fd1a0",
    warning="#f0c674",
    bad="#ff8a8a",
    selection="#34466e",
    chart=(
        *("#5b8def", "#d9a441", "#63c38b", "#c9cf5a", "#b583e0", "#e58fc0", "#4cc3d0", "#d98a4b"),
        *("#9cc25a", "#8f9bf0", "#8b93a7", "#dde1ea", "#f0685f", "#2f7f72", "#3a5488", "#80508f"),
    ),
    on_dark=Letters("#ffffff", "#bac2d3"),
    on_light=Letters("#0c0e12", "#453e38"),
    tokens=("#2856a3", "#145f61", "#482670", "#6e4002", "#55253e"),
    quiet=("#314c78", "#31343c", "#51545b"),
    strong=("#f6c765", "#c69bf5", "#dd9437"),
    special=("#2b6339", "#133617"),
    unknown=("#f28989", "#ffc4bb"),
    lit=("#8eeceb", "#fffdf2"),
)
LIGHT = Palette(
    name="light",
    background="#ffffff",
    surface="#ececef",
    text="#23262e",
    muted="#646b7b",
    rule="#c4c8d2",
    accent="#2457c5",
    good="#17733f",
    warning="#8a5a00",
    bad="#b8232f",
    selection="#c5d6fa",
    chart=(
        *("#3b6fd4", "#b98314", "#2c9a5c", "#7d8a12", "#8c52c4", "#c9559a", "#1a97a6", "#bf6420"),
        *("#6c9422", "#5f6cd1", "#646b7b", "#23262e", "#d8433a", "#7cc4b4", "#9db8e8", "#c7a3dc"),
    ),
    on_dark=Letters("#ffffff", "#d0d6e0"),
    on_light=Letters("#0c0e12", "#3c404a"),
    tokens=("#bdd7ff", "#c5ebcc", "#c39eec", "#ffd694", "#efb0c7"),
    quiet=("#cfe0fb", "#e5e0ce", "#bcc1c8"),
    strong=("#ffbe2b", "#b88af0", "#e78929"),
    special=("#256434", "#03250e"),
    unknown=("#ab0311", "#6c1634"),
    lit=("#0a5e71", "#021d3a"),
)
