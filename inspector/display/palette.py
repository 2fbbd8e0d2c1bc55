"""Colours. Every token colour has a contrast of at least 7:1 with the text on it, and none is the only signal."""

import os
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache

from rich.style import Style


class Ink(IntEnum):
    """What a cell is. The tokens of a family that is shown alone take the first few values in turn."""

    TOKEN = 0
    SPECIAL = 6
    UNKNOWN = 7
    DROPPED = 8
    FLAG = 9
    PLAIN = 10
    # Where the families agree, and where they differ; see `shades.py`.
    QUIET_1 = 11
    QUIET_2 = 12
    QUIET_3 = 13
    STRONG_1 = 14
    STRONG_2 = 15
    STRONG_3 = 16
    LIMIT = 17


TOKEN_COLOURS = Ink.SPECIAL.value
QUIET_INKS = (Ink.QUIET_1, Ink.QUIET_2, Ink.QUIET_3)
STRONG_INKS = (Ink.STRONG_1, Ink.STRONG_2, Ink.STRONG_3)
# The highlight is bright in every palette, so the text on it is dark in every one.
_ON_LIT = "#16181d"
_FAINT_ON_LIT = "#5c4710"


def ink_beside(ink: int) -> int:
    """The ink for a token whose own is that of the token before it."""
    if ink < TOKEN_COLOURS:
        return (ink + 1) % TOKEN_COLOURS
    for first, _, third in (QUIET_INKS, STRONG_INKS):
        if ink == third:
            return first
        if first <= ink < third:
            return third
    return ink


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
    on_token: str
    faint_on_token: str
    tokens: tuple[str, ...]
    quiet: tuple[str, str, str]
    strong: tuple[str, str, str]
    special: str
    unknown: str
    # Two shades, so that lit neighbours stay apart.
    lit: tuple[str, str]
    selection: str
    chart: tuple[str, ...]
    # Without colour, bars stand between tokens and reverse video stands for the highlight.
    is_plain: bool = False

    @cached_property
    def base(self) -> Style:
        return Style(color=self.text, bgcolor=self.background)

    @lru_cache(maxsize=None)  # noqa: B019, UP033 - there are only three palettes
    def on_base(self, colour: str, bold: bool = False) -> Style:
        return Style(color=colour, bgcolor=self.background, bold=_if_set(bold))

    @lru_cache(maxsize=None)  # noqa: B019, UP033
    def style(
        self, ink: int, faint: bool = False, underlined: bool = False, lit: int = 0, rewritten: bool = False
    ) -> Style:
        """`lit` counts the lit tokens of a row from 1."""
        if lit and not self.is_plain:
            colour = _FAINT_ON_LIT if faint else _ON_LIT
            background = self.lit[(lit - 1) % len(self.lit)]
        else:
            colour = self._colour_of(ink, faint=faint)
            background = self._background_of(ink)
        return Style(
            color=colour,
            bgcolor=background,
            bold=_if_set(ink in (Ink.SPECIAL, Ink.FLAG, Ink.LIMIT)),
            italic=_if_set(rewritten),
            underline=_if_set(underlined or (self.is_plain and ink in STRONG_INKS)),
            reverse=_if_set(ink == Ink.LIMIT or (lit > 0 and self.is_plain)),
        )

    def _colour_of(self, ink: int, *, faint: bool) -> str:
        if ink in STRONG_INKS:
            return _FAINT_ON_LIT if faint else _ON_LIT
        match ink:
            case Ink.FLAG | Ink.LIMIT:
                return self.bad
            case Ink.DROPPED:
                return self.muted
            case Ink.PLAIN:
                return self.muted if faint else self.text
            case _:
                return self.faint_on_token if faint else self.on_token

    def _background_of(self, ink: int) -> str:
        if ink < TOKEN_COLOURS:
            return self.tokens[ink]
        if ink in QUIET_INKS:
            return self.quiet[ink - Ink.QUIET_1]
        if ink in STRONG_INKS:
            return self.strong[ink - Ink.STRONG_1]
        if ink == Ink.SPECIAL:
            return self.special
        if ink == Ink.UNKNOWN:
            return self.unknown
        return self.background


def _if_set(attribute: bool) -> bool | None:
    """To Rich, False turns an attribute off, while None leaves it as the text around has it."""
    return attribute or None


DARK = Palette(
    name="dark",
    background="#14161c",
    surface="#1f232d",
    text="#dde1ea",
    muted="#8b93a7",
    rule="#3a4152",
    accent="#82aaff",
    good="#7fd1a0",
    warning="#f0c674",
    bad="#ff8a8a",
    on_token="#f5f7fb",
    faint_on_token="#c0c8d8",
    tokens=("#27508a", "#1c4038", "#6b3f82", "#5e3a17", "#1b5868", "#4d2238"),
    quiet=("#2f4a7a", "#252a36", "#474c58"),
    strong=("#f5c264", "#c08cf0", "#d99a3a"),
    special="#4f5416",
    unknown="#8f2424",
    lit=("#ffffff", "#9fe8e0"),
    selection="#34466e",
    chart=(
        "#5b8def",
        "#d9a441",
        "#63c38b",
        "#c9cf5a",
        "#b583e0",
        "#e58fc0",
        "#4cc3d0",
        "#d98a4b",
        "#9cc25a",
        "#8f9bf0",
    ),
)
LIGHT = Palette(
    name="light",
    background="#fbfbf9",
    surface="#ececef",
    text="#23262e",
    muted="#646b7b",
    rule="#c4c8d2",
    accent="#2457c5",
    good="#17733f",
    warning="#8a5a00",
    bad="#b8232f",
    on_token="#16181d",
    faint_on_token="#4b5363",
    tokens=("#b3d1ff", "#d5f2dc", "#d9bdf2", "#ffe2c2", "#a5dfe6", "#ffd9e6"),
    quiet=("#cfdcf5", "#f0f0ec", "#c4c6cb"),
    strong=("#ffc845", "#c39bf2", "#e09a28"),
    special="#dde39a",
    unknown="#ff9f9f",
    lit=("#5fe0d0", "#a8f0e6"),
    selection="#c5d6fa",
    chart=(
        "#3b6fd4",
        "#b98314",
        "#2c9a5c",
        "#7d8a12",
        "#8c52c4",
        "#c9559a",
        "#1a97a6",
        "#bf6420",
        "#6c9422",
        "#5f6cd1",
    ),
)


@lru_cache
def without_colour(palette: Palette) -> Palette:
    return replace(palette, is_plain=True)


def app_palette(*, is_dark: bool) -> Palette:
    palette = DARK if is_dark else LIGHT
    if os.environ.get("NO_COLOR"):
        return without_colour(palette)
    return palette


def terminal_palette(*, has_colour: bool) -> Palette:
    """For commands, which do not know the terminal's background: text takes the terminal's own colours."""
    return replace(
        DARK,
        text="default",
        background="default",
        muted="bright_black",
        rule="bright_black",
        accent="bright_blue",
        good="green",
        warning="yellow",
        bad="red",
        is_plain=not has_colour,
    )
