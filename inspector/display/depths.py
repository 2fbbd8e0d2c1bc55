"""The palette for a terminal that has fewer colours. Rich's nearest colours would give neighbours the same one."""

import os
from dataclasses import replace
from functools import cache

from rich.console import Console

from inspector.display.palette import DARK, LIGHT, Letters, Palette

# These are xterm's own colours. Rich takes a light grey one step down, so #dadada is drawn as #d0d0d0.
_DARK_256 = replace(
    DARK,
    background="#080808",
    surface="#262626",
    text="#eeeeee",
    muted="#949494",
    rule="#444444",
    accent="#87afff",
    good="#87d7af",
    warning="#ffd787",
    bad="#ff8787",
    selection="#005f87",
    on_dark=Letters("#ffffff", "#e4e4e4"),
    on_light=Letters("#000000", "#303030"),
    tokens=("#005f87", "#5f005f", "#005f5f", "#0000af", "#3a3a3a"),
    quiet=("#585858", "#303030", "#5f5f87"),
    strong=("#ffd75f", "#d787ff", "#d78700"),
    special=("#005f00", "#d7ffd7"),
    unknown=("#ff8787", "#ff87af"),
    lit=("#87d7d7", "#ffffff"),
)
_LIGHT_256 = replace(
    LIGHT,
    surface="#eeeeee",
    text="#262626",
    muted="#626262",
    rule="#c6c6c6",
    accent="#005fd7",
    good="#005f00",
    warning="#875f00",
    bad="#af0000",
    selection="#afd7ff",
    on_dark=Letters("#ffffff", "#e4e4e4"),
    on_light=Letters("#000000", "#303030"),
    tokens=("#afd7ff", "#d7ffd7", "#af87d7", "#ffd787", "#d7afaf"),
    quiet=("#d7d7ff", "#dadada", "#b2b2b2"),
    strong=("#ffd75f", "#d787ff", "#d78700"),
    special=("#5f5f00", "#080808"),
    unknown=("#5f0000", "#87005f"),
    lit=("#005f87", "#303030"),
)

# The values by which Rich knows the 16 colours. What they look like is up to the terminal.
_BLACK = "#000000"
_RED = "#aa0000"
_GREEN = "#00aa00"
_BLUE = "#0000aa"
_MAGENTA = "#aa00aa"
_CYAN = "#00aaaa"
_GREY = "#aaaaaa"
_DARK_GREY = "#555555"
_BRIGHT_RED = "#ff5555"
_BRIGHT_GREEN = "#55ff55"
_YELLOW = "#ffff55"
_BRIGHT_MAGENTA = "#ff55ff"
_BRIGHT_CYAN = "#55ffff"
_WHITE = "#ffffff"


@cache
def without_colour(palette: Palette) -> Palette:
    return replace(palette, tokens=(), quiet=(), strong=(), special=(), unknown=(), is_plain=True)


def _in_16_colours(palette: Palette) -> Palette:
    """None of them is quiet, so only what is unusual is filled."""
    return replace(
        without_colour(palette),
        on_dark=Letters(_WHITE, _WHITE),
        on_light=Letters(_BLACK, _BLACK),
        strong=(_YELLOW, _BRIGHT_MAGENTA, _BRIGHT_CYAN),
        special=(_BRIGHT_GREEN, _BRIGHT_GREEN),
        unknown=(_BRIGHT_RED, _BRIGHT_RED),
    )


_DARK_16 = replace(
    _in_16_colours(DARK),
    background=_BLACK,
    surface=_BLACK,
    text=_WHITE,
    muted=_GREY,
    rule=_DARK_GREY,
    accent=_BRIGHT_CYAN,
    good=_BRIGHT_GREEN,
    warning=_YELLOW,
    bad=_BRIGHT_RED,
    selection=_BLUE,
)
_LIGHT_16 = replace(
    _in_16_colours(LIGHT),
    surface=_WHITE,
    text=_BLACK,
    muted=_DARK_GREY,
    rule=_GREY,
    accent=_BLUE,
    good=_GREEN,
    warning=_MAGENTA,
    bad=_RED,
    selection=_CYAN,
)


def at_depth(depth: str | None, *, is_dark: bool) -> Palette:
    """`depth` is Rich's name for the terminal's colour system, or None for no colour."""
    match depth:
        case "truecolor":
            return DARK if is_dark else LIGHT
        case "256":
            return _DARK_256 if is_dark else _LIGHT_256
        case "standard" | "windows":
            return _DARK_16 if is_dark else _LIGHT_16
        case _:
            return without_colour(DARK if is_dark else LIGHT)


@cache
def _depth_of_terminal() -> str | None:
    return Console(force_terminal=True).color_system


def app_palette(*, is_dark: bool) -> Palette:
    depth = None if os.environ.get("NO_COLOR") else _depth_of_terminal()
    return at_depth(depth, is_dark=is_dark)


def terminal_palette(*, is_terminal: bool, is_dark: bool) -> Palette:
    """For commands, which do not know the terminal's background: text takes the terminal's own colours."""
    palette = app_palette(is_dark=is_dark) if is_terminal else without_colour(DARK)
    return replace(
        palette,
        text="default",
        background="default",
        muted="bright_black",
        rule="bright_black",
        accent="bright_blue",
        good="green",
        warning="yellow",
        bad="red",
    )
