"""Screens take the user's text, leave the active family alone, and say when they cut a text short."""

import json

import pytest

from tests.ui.driver import running

pytestmark = pytest.mark.slow
MESSAGES = json.dumps([{"role": "user", "content": "my own words"}])


async def test_a_visit_to_chat_keeps_the_active_family():
    async with running("text", ["gpt2", "smollm2"]) as app:
        await app.press("f6")
        assert app.shown.index("─ smollm2") < app.shown.index("─ gpt2")
        await app.press("escape")
        assert app.app.session.active.name == "gpt2"
        await app.press("f6", "shift+tab")
        assert app.app.session.active.name == "smollm2"


async def test_chat_takes_messages_from_compare_but_not_over_its_own_edits():
    async with running(MESSAGES) as app:
        await app.press("f6")
        chat = app.app.screen.editor.buffer
        assert chat.text() == MESSAGES
        await app.press("space", "escape", "end", "space", "f6")
        assert chat.text() == " " + MESSAGES


async def test_explain_takes_the_piece_at_compares_cursor_but_not_over_its_own_edits():
    async with running("one " * 50 + "unhappiest") as app:
        await app.press("ctrl+end", "f3")
        editor = app.app.screen.editor
        assert editor.buffer.text(*editor.lit) == " unhappiest"
        await app.press("escape", "ctrl+home", "f4", "f3")
        assert editor.buffer.text(*editor.lit) == "one"
        await app.press("tab", "x", "escape", "f3")
        assert editor.buffer.text().startswith("xone")


async def test_dial_says_what_it_leaves_out():
    async with running("a line of text\n" * 500, ["gpt2"]) as app:
        await app.press("f8")
        assert "first 2,000 characters are counted" in app.shown
        await app.press("escape", "ctrl+a", "a", "f8")
        assert "are counted" not in app.shown


@pytest.mark.parametrize("key", ["ctrl+g", "alt+c"])
async def test_decode_says_when_it_sends_only_part(key):
    async with running(families=["gpt2"], screen="decode") as app:
        app.app.screen.editor.set_text("15496 " * 10_000)
        await app.press()
        await app.press(key)
        assert app.app.current_mode != "decode" and "first 5,000 of 10,000 ids" in app.notices
