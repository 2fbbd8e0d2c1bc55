import pytest
from textual import events

from inspector.text.finding import Found, find_next, find_previous
from tests.ui.driver import app_with, running


def test_a_search_wraps_round_in_both_directions():
    data = bytearray(b"ab ab")
    assert find_next(data, b"ab", 1) == Found((3, 5), has_wrapped=False)
    assert find_next(data, b"ab", 4) == Found((0, 2), has_wrapped=True)
    assert find_previous(data, b"ab", 1) == Found((3, 5), has_wrapped=True)
    assert find_next(data, b"ba", 2) is None


@pytest.mark.slow
async def test_find_selects_each_match_and_changes_nothing():
    text = "a 猫\n" + "filler\n" * 300 + "b 猫 \x1b[0m\nend"
    async with running(text, ["gpt2"]) as app:
        editor = app.app.screen.editor
        outcome = lambda: str(app.app.screen.query_one("#outcome").content)  # noqa: E731
        await app.press("ctrl+f", "猫")
        assert editor.selection == (2, 5) and outcome() == "1 of 2"
        await app.press("enter")
        assert outcome() == "2 of 2" and "b 猫" in editor.plain_text
        await app.press("ctrl+r", "x")
        assert outcome() == "not found" and not editor.has_selection
        await app.press("ctrl+a")
        app.app.post_message(events.Paste("\x1b[0m\rend"))
        await app.press()
        await app.press("escape")
        assert editor.buffer.text(*editor.selection) == "\x1b[0m\nend" and editor.has_focus and app.text == text


@pytest.mark.slow
async def test_in_49_mb_a_match_is_shown_without_waiting_for_any_count():
    async with app_with("some filler\n" * 4_080_000 + "NEEDLE", ["gpt2"]).run_test() as pilot:
        await pilot.press("ctrl+f", "N", "E")
        await pilot.pause()
        screen = pilot.app.screen
        assert "NEEDLE" in screen.editor.plain_text and str(screen.query_one("#outcome").content) == "found"
