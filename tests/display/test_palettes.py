"""Every boundary can be seen: in both themes, at every depth of colour, and by colour-blind readers."""

from itertools import combinations, pairwise

import pytest
from coloraide import Color
from rich.color import ColorSystem

from inspector.analysis.compare.comparison import compare
from inspector.analysis.vocab.scripts import SCRIPTS
from inspector.display.cells import Look, shaded, token_cells
from inspector.display.depths import at_depth
from inspector.display.painting import paint
from inspector.display.palette import QUIET_INKS, SPECIAL_INKS, STRONG_INKS, TOKEN_COLOURS, UNKNOWN_INKS, Ink
from tests.support.command import TOKVIEW
from tests.support.sources import load
from tests.support.terminal import Terminal

SYSTEMS = {"truecolor": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT, "standard": ColorSystem.STANDARD}
# Of the 256, few are dark or light enough for more.
LEAST_CONTRAST = {"truecolor": 7, "256": 6}
ALONE = range(TOKEN_COLOURS)
COMPARED = (*QUIET_INKS, *STRONG_INKS)
# Dropped text is drawn on the background.
UNUSUAL = (*SPECIAL_INKS, *UNKNOWN_INKS, Ink.DROPPED)

both_themes = pytest.mark.parametrize("is_dark", [True, False], ids=["dark", "light"])
many_colours = pytest.mark.parametrize("depth", ["truecolor", "256"])


def as_drawn(colour, depth):
    return Color(colour.downgrade(SYSTEMS[depth]).get_truecolor().hex)


def as_seen(colour):
    """With full colour vision, and with deuteranopia and protanopia by two models of each."""
    yield colour
    for deficiency in ("deutan", "protan"):
        for model in ("vienot", "machado"):
            yield colour.filter(deficiency, method=model).clip("srgb")


def least_difference(first, second):
    return min(one.delta_e(other, method="2000") for one, other in zip(as_seen(first), as_seen(second)))


def styles_of(palette, inks, *, faint=False):
    styles = {f"ink {ink}": palette.style(ink, faint) for ink in inks}
    return styles | {f"lit {lit}": palette.style(Ink.TOKEN, faint, lit=lit) for lit in (1, 2)}


@both_themes
@many_colours
@pytest.mark.parametrize("usual", [ALONE, COMPARED], ids=["one family", "several"])
def test_inks_that_can_touch_differ(usual, depth, is_dark):
    styles = styles_of(at_depth(depth, is_dark=is_dark), (*usual, *UNUSUAL))
    fills = {name: as_drawn(style.bgcolor, depth) for name, style in styles.items()}
    differences = {(one, other): least_difference(fills[one], fills[other]) for one, other in combinations(fills, 2)}
    assert {pair: difference for pair, difference in differences.items() if difference < 10} == {}


@both_themes
@many_colours
@pytest.mark.parametrize("faint", [False, True], ids=["letters", "signs"])
def test_tokens_are_easy_to_read(faint, depth, is_dark):
    inks = (*ALONE, *COMPARED, *SPECIAL_INKS, *UNKNOWN_INKS)
    least = 3.9 if faint else LEAST_CONTRAST[depth]
    for name, style in styles_of(at_depth(depth, is_dark=is_dark), inks, faint=faint).items():
        assert as_drawn(style.color, depth).contrast(as_drawn(style.bgcolor, depth)) >= least, name


@both_themes
@many_colours
def test_other_text_is_easy_to_read(depth, is_dark):
    palette = at_depth(depth, is_dark=is_dark)
    for colour in (palette.text, palette.muted, palette.accent, palette.good, palette.warning, palette.bad):
        letters = as_drawn(palette.on_base(colour).color, depth)
        for ground in (palette.background, palette.surface):
            assert letters.contrast(as_drawn(palette.on_base(ground).color, depth)) >= 4.5, colour


@both_themes
@many_colours
def test_every_strong_shade_is_more_vivid_than_every_quiet_one(depth, is_dark):
    palette = at_depth(depth, is_dark=is_dark)
    chroma = {ink: as_drawn(palette.style(ink).bgcolor, depth).get("lch.c") for ink in COMPARED}
    assert min(chroma[ink] for ink in STRONG_INKS) > 1.5 * max(chroma[ink] for ink in QUIET_INKS)


def painted(names, text, palette):
    comparison = compare(list(map(load, names)), text)
    cells = token_cells(load(names[0]), comparison.tokens[0], comparison.data, Look(palette), shaded(comparison, 0))
    return paint(cells, palette)


@pytest.mark.parametrize(("name", "text", "mark"), [("gpt2", "<|endoftext|>" * 3, "◆"), ("bert", "猫猫猫", "?")])
def test_special_and_unknown_neighbours_take_two_fills(name, text, mark):
    segments = painted([name], text, at_depth("truecolor", is_dark=True))
    fills = [segment.style.bgcolor for segment in segments if segment.text == mark]
    assert len(fills) == 3
    assert all(left != right for left, right in pairwise(fills))


@both_themes
@pytest.mark.parametrize("depth", ["standard", "windows", None])
def test_with_few_colours_bars_and_underlines_say_it(depth, is_dark):
    segments = painted(["qwen3", "gpt2"], "47 cats", at_depth(depth, is_dark=is_dark))
    assert "".join(segment.text for segment in segments) == "4│7│·cats│"
    assert [segment.text for segment in segments if segment.style.underline] == ["4", "7"]


@both_themes
def test_each_script_has_a_colour(is_dark):
    assert len(set(at_depth("truecolor", is_dark=is_dark).chart)) >= len(SCRIPTS)


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize("command", [[], ["encode"]], ids=["app", "encode"])
@pytest.mark.parametrize(
    ("environment", "expected"),
    [({}, b"48;2;246;199;101"), ({"COLORTERM": ""}, b"48;5;221"), ({"COLORTERM": "", "TERM": "xterm"}, b";103m")],
    ids=["truecolor", "256", "16"],
)
def test_a_terminal_gets_the_strong_shade_for_its_depth(home, command, environment, expected):
    arguments = [*command, "-m", "gpt2", "-m", "qwen3", "47 cats and 38 dogs"]
    with Terminal([*TOKVIEW, *arguments], env=environment) as terminal:
        terminal.wait_for("·dogs")
        assert expected in terminal.output
