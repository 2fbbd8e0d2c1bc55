"""Explain, Train and Dial, as a lecturer uses them."""

import re
from xml.etree import ElementTree

import pytest

from inspector.display.palette import Ink
from tests.ui.driver import running

pytestmark = pytest.mark.slow


def marked(app, *inks, lit=0):
    """The stretches of each row of the figure that are filled as these inks are."""
    screen = app.app.screen
    fills = [screen.palette.style(ink, lit=lit).bgcolor for ink in inks]
    rows = []
    for strip in screen.report._strips:
        kept = [part.text if part.style and part.style.bgcolor in fills else " " for part in strip]
        rows.append("".join(kept).split())
    return rows


def row_under(app, title):
    lines = app.app.screen.report.plain_text.split("\n")
    return next(at for at, line in enumerate(lines) if line.startswith(f"─ {title}")) + 1


@pytest.fixture(autouse=True)
def in_full_colour(monkeypatch):
    monkeypatch.setattr("inspector.display.depths._depth_of_terminal", lambda: "truecolor")


@pytest.mark.parametrize("screen", ["explain", "train", "dial"])
@pytest.mark.parametrize("size", [(80, 24), (120, 36), (160, 48)])
async def test_each_fits_its_screen_and_uses_most_of_it(screen, size):
    async with running(screen=screen, size=size) as app:
        report = app.app.screen.report
        for _ in range(3):
            assert 0.75 * report.size.height <= report.virtual_size.height <= report.size.height
            await app.press("right")


@pytest.mark.parametrize(("family", "name"), [("gpt2", "Byte-pair encoding"), ("bert", "WordPiece"), ("t5", "Unigram")])
async def test_f3_opens_on_all_of_a_short_text_and_names_the_algorithm(family, name):
    text = "my own words, " * 12
    async with running(text, [family], size=(80, 24)) as app:
        await app.press("f3")
        assert app.app.screen.editor.buffer.text() == text and name in app.shown


async def test_unigram_ends_on_its_tokens():
    async with running(" unhappiest", ["t5"]) as app:
        await app.press("ctrl+end", "f3", "end")
        row = row_under(app, "t5")
        assert app.app.screen.report.plain_text.split("\n")[row] == "·un hap pies t"


async def test_the_tree_lights_the_pair_that_the_sentence_names():
    async with running(" strawberry", ["gpt2"]) as app:
        await app.press("f3", *["right"] * 8)
        assert "step 9 of 10" in app.shown and "·st + raw wins" in app.shown
        tree = slice(row_under(app, "Pairs"), None)
        assert [row for row in marked(app, Ink.PLAIN, lit=1)[tree] if row] == [["·st"]]
        assert [row for row in marked(app, Ink.PLAIN, lit=2)[tree] if row] == [["raw"]]


async def test_train_lights_the_pair_and_then_its_token():
    async with running("low slow ol w", screen="train", size=(80, 24)) as app:
        row = row_under(app, "Tokens")
        assert "l + o stands together 2 times" in app.shown
        assert marked(app, Ink.STRONG_1, Ink.STRONG_2)[row] == ["l", "o", "l", "o"]
        await app.press("right")
        assert "l + o is now the token lo, with id 256" in app.shown and "from 13 tokens to 11" in app.shown
        assert marked(app, Ink.STRONG_1, Ink.STRONG_2)[row] == ["lo", "lo"]
        await app.press("right")
        assert "lo + w stands together" in app.shown
        await app.press("left", "left")
        assert "l + o stands together" in app.shown
        await app.press("h")
        assert "no pair is left" in app.shown


async def test_train_edits_a_text_of_its_own_and_keeps_it():
    async with running("one one") as app:
        await app.press("f7", "m", "tab", "ctrl+a", *"xyxyxy")
        assert "x + y stands together 3 times" in app.shown and app.text == "one one"
        await app.press("escape", "z", "f7")
        assert app.app.screen.editor.buffer.text() == "xyxyxy"
        await app.press("ctrl+a", "backspace")
        assert "no pair is left" in app.shown


async def test_train_counts_all_of_a_file_and_says_that_it_draws_the_start(tmp_path):
    (tmp_path / "long.txt").write_text("ab " * 2000 + "xy " * 5000)
    async with running(screen="train") as app:
        await app.press("o", *"long.txt", "enter")
        assert "stands together 5,000 times" in app.shown and "The first tokens · this merge is further on" in app.shown


async def test_dial_labels_its_counts_and_gives_the_cost():
    async with running("Hello world\nHello", ["gpt2"], screen="dial", size=(80, 24)) as app:
        await app.press("home")
        assert "The text is 17 tokens. The embedding needs 257 rows" in app.shown
        assert "12 tokens H" in app.shown and " 5 tokens H" in app.shown
        await app.press("end")
        assert "50,257 rows" in app.shown and "4,096 numbers wide, that is 205.9 million parameters" in app.shown
        assert ["tokens", "17"] in [line.split()[:2] for line in app.shown.split("\n")]


async def test_dial_says_that_its_own_long_text_is_cut_short():
    async with running(families=["gpt2"], screen="dial", size=(80, 24)) as app:
        app.app.screen.editor.set_text("word " * 1000)
        await app.press()
        lines = app.app.screen.report.plain_text.split("\n")
        assert "Only the first 2,000 characters are counted." in lines[:4]


@pytest.mark.parametrize(
    ("screen", "name", "words"),
    [("explain", "trace", "Byte-pair encoding"), ("train", "training", "id 256"), ("dial", "dial", "What merges buy")],
)
async def test_each_exports_a_figure(screen, name, words, tmp_path):
    async with running(screen=screen) as app:
        await app.press("right", "ctrl+d", "enter")
        await app.press("ctrl+d", "ctrl+u", *"a.html", "enter")
    drawn = "".join(ElementTree.parse(tmp_path / f"{name}.svg").getroot().itertext())
    assert words in drawn.replace("\xa0", " ")
    assert words in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(("screen", "keys"), [("train", []), ("train", ["right"]), ("train", ["h", "h"]), ("dial", [])])
async def test_an_exported_figure_names_no_keys(screen, keys, tmp_path):
    hints = re.compile("[←→]|Press|Tab")
    async with running(screen=screen) as app:
        await app.press(*keys)
        assert hints.search(app.app.screen.report.plain_text)
        await app.press("ctrl+d", "ctrl+u", *"a.html", "enter")
    assert not hints.search((tmp_path / "a.html").read_text("utf-8"))
