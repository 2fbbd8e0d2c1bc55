"""Colours. Every token colour has a contrast of at least 7:1 with the text on it, and none is the only signal."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache

from rich.style import Style


class Ink(IntEnum):
    """What a cell is. Ordinary tokens take the first few values in turn."""

    TOKEN = 0
    SPECIAL = 6
    UNKNOWN = 7
    DROPPED = 8
    FLAG = 9
    PLAIN = 10


TOKEN_COLOURS = Ink.SPECIAL.value
# The highlight is bright in every palette, so the text on it is dark in every one.
_ON_LIT = "#16181d"
_FAINT_ON_LIT = "#5c4710"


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
        self, ink: int, faint: bool = False, disputed: bool = False, lit: int = 0, rewritten: bool = False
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
            bold=_if_set(ink in (Ink.SPECIAL, Ink.FLAG)),
            italic=_if_set(rewritten),
            underline=_if_set(disputed),
            reverse=_if_set(lit > 0 and self.is_plain),
        )

    def _colour_of(self, ink: int, *, faint: bool) -> str:
        match ink:
            case Ink.FLAG:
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
    special="#4f5416",
    unknown="#8f2424",
    lit=("#ffd866", "#f2a74b"),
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
    special="#dde39a",
    unknown="#ff9f9f",
    lit=("#ffd23f", "#ffa94d"),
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
