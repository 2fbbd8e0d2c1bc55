"""The list of disagreements: under a short text, and in its dialog."""

import pytest

from inspector.ui.compare.list_dialog import ListDialog
from tests.ui.driver import running, settled

TEXT = "a 47 b.猫 c 47 d 47 e"
FORTY_SEVENS = [1, 12, 17]


def marked(shown):
    [line] = [line for line in shown.splitlines() if line.startswith("▶")]
    return line.split()[1]


async def click_on(app, widget, words):
    lines = widget.plain_text.splitlines()
    y = next(y for y, line in enumerate(lines) if words in line)
    await app.pilot.click(widget, offset=(lines[y].index(words), y))
    await settled(app.pilot)


@pytest.mark.slow
async def test_the_list_goes_to_each_occurrence_and_keeps_its_place():
    async with running(TEXT, size=(80, 24)) as app:
        editor = app.app.screen.editor
        await app.press("alt+n")
        assert "digits 3  bytes 1" in app.shown and marked(app.shown) == "·47"
        await app.press("right", "enter")
        assert editor.cursor == FORTY_SEVENS[1]
        await app.press("alt+n", "right", "enter")
        assert editor.cursor == FORTY_SEVENS[2]
        await app.press("alt+n", "tab", "escape", "home", "x", "alt+n")
        assert marked(app.shown) == "猫" and "Line 1 · character split into bytes" in app.shown


async def test_the_list_by_mouse():
    async with running(TEXT) as app:
        editor = app.app.screen.editor
        await click_on(app, app.app.screen.query_one("ViewBar"), "4 disagreements")
        page = app.app.screen.query_one("Lines")
        await click_on(app, page, "→")
        assert "occurrence 2 of 3" in app.shown
        await click_on(app, page, "▶")
        assert editor.cursor == FORTY_SEVENS[1]


@pytest.mark.slow
async def test_the_panel_marks_the_row_at_the_cursor_and_a_click_visits_each_occurrence():
    async with running(TEXT) as app:
        panel = app.app.screen.query_one("DisagreementPanel")
        for start in [*FORTY_SEVENS, FORTY_SEVENS[0]]:
            await click_on(app, panel, "·47")
            assert app.app.screen.editor.cursor == start
            assert marked(panel.plain_text) == "·47"


async def test_a_full_panel_says_how_many_more_and_scrolls_to_the_cursor():
    async with running(" ".join(map(str, range(10, 34)))) as app:
        panel = app.app.screen.query_one("DisagreementPanel")
        assert f"+{24 - (panel.size.height - 1)} more" in panel.plain_text
        await app.press("end", "left")
        assert marked(panel.plain_text) == "·33"


@pytest.mark.parametrize(("families", "notice"), [(["gpt2"], "two families"), (["gpt2", "qwen3"], "no disagreements")])
async def test_nothing_to_list(families, notice):
    async with running("the cat", families) as app:
        await app.press("alt+n")
        assert notice in app.notices


@pytest.mark.slow
async def test_a_long_text_is_listed_by_a_job_that_escape_cancels():
    async with running("the 47 cats\n" * 5000) as app:
        await app.pilot.press("alt+n")
        assert "Listing…" in app.shown
        await app.press("down", "escape")
        assert not isinstance(app.app.screen, ListDialog)
        await app.press("alt+n", "end")
        await app.press("left")
        assert "Line 5,000" in app.shown and "occurrence 5,000 of 5,000" in app.shown
