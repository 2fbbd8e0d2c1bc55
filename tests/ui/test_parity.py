"""The Parity screen."""

import pytest
from textual import events

from inspector.ui.navigation import SCREENS, TEACHING
from tests.support import oracles
from tests.ui.driver import running

pytestmark = pytest.mark.slow


def reference(text, family="gpt2"):
    return oracles.for_family(family)[0](text)


async def paste(app, ids):
    app.app.post_message(events.Paste(str(ids)))
    await app.press()


def in_view(app):
    tokens = app.app.screen.tokens
    return [tokens.render_line(y).text for y in range(tokens.size.height)]


async def test_pasted_ids_are_lined_up_with_compares_text_and_the_first_difference_is_in_view():
    text = "one word, " * 100 + "x\ny and more"
    async with running(text, ["gpt2"], size=(80, 24)) as app:
        await app.press("f12")
        assert "Paste the ids" in app.shown
        tabs = [info.short_title or info.title for name, info in SCREENS.items() if name not in TEACHING[1:]]
        assert all(tab in app.shown.splitlines()[0] for tab in tabs)
        await paste(app, reference(text.replace("\n", r"\n")))
        assert r"has a literal \n" in app.shown and "ours [198], theirs [59, 77]" in app.shown
        lines = in_view(app)
        mark = next(y for y, line in enumerate(lines) if "▼" in line)
        column = lines[mark].index("▼")
        assert [lines[mark + below][column:].split()[0] for below in (2, 4)] == ["198", "59"]


async def test_rows_and_families_are_gone_through_and_bad_ids_are_a_message():
    async with running("Hello world", ["gpt2", "qwen3"], "parity") as app:
        await paste(app, [reference("Hello world"), reference("Hello world", "qwen3")])
        assert "row 1 of 2 · ✓ identical" in app.shown
        await app.press("ctrl+n")
        assert "these are the ids of qwen3" in app.shown and app.shown.partition("Id by id")[0].count("·world") == 2
        await app.press("shift+tab")
        assert "row 2 of 2 · ✓ identical" in app.shown
        await app.press("ctrl+a", *"[/x]")
        assert "identical" not in app.shown and "theirs" not in app.shown and "Our ids" in app.shown


async def test_an_edit_of_the_text_here_is_an_edit_on_compare():
    async with running(None, ["gpt2"]) as app:
        await app.press("end", "f12")
        assert "Latin-1" in app.shown
        await app.press("tab", "tab", *"猫猫", "escape", "x")
        assert sorted(app.text) == sorted("猫猫x")


@pytest.mark.parametrize(("limit", "words"), [(None, "✓ identical"), (512, "it has the first 512 ids")])
async def test_only_the_head_of_a_long_text_is_checked_and_the_screen_says_so(limit, words):
    text = "one word, and so on\n" * 55_000
    ids = reference(text)
    async with running(text, ["gpt2"], "parity") as app:
        await paste(app, ids[:limit])
        assert words in app.shown and "first 1,000,000 bytes" in app.shown


async def test_alt_l_chooses_among_the_lists_of_a_paste():
    async with running("Hello world", ["gpt2"], "parity") as app:
        await paste(app, {"chosen_ids": reference("Hello world"), "rejected_ids": reference("Go away")})
        assert "choose one with alt+z" in " ".join(app.shown.split())
        await app.press("alt+z")
        assert "✓ identical" in app.shown and "Read chosen_ids" in app.shown
        await app.press("alt+z")
        assert "✓ identical" not in app.shown and "Read rejected_ids" in app.shown
