"""A key has one meaning, and arrives as that key however the terminal spells it."""

from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events

from inspector.ui.app import Tokview
from inspector.ui.keyboard import Keyboard
from inspector.ui.navigation import SCREENS
from inspector.ui.screen import ToolScreen
from inspector.ui.screens import new_screen
from inspector.ui.widgets.editor import Editor
from tests.support.command import TOKVIEW
from tests.support.terminal import Terminal
from tests.ui.driver import running

# These move through whatever a screen shows.
MOVING_KEYS = {"left", "right", "up", "down", "home", "end", "pageup", "pagedown", "ctrl+home", "ctrl+end"}
MOVING_KEYS |= {"enter", "escape"}
NEXT = {"next_disagreement", "piece(1)", "move(1)", "turn(1)", "advance"}
PREVIOUS = {"previous_disagreement", "piece(-1)", "move(-1)", "turn(-1)"}


def meaning_of(action):
    if action in NEXT:
        return "next"
    if action in PREVIOUS:
        return "previous"
    if action in ("choose_what_to_share", "export"):
        return "share"
    return action.removeprefix("app.")


async def test_a_key_means_the_same_on_every_screen():
    async with running() as app:
        screens = [new_screen(name, app.app.session) for name in SCREENS]
    meanings = defaultdict(set)
    for owner in (Tokview, ToolScreen, Editor, *screens):
        for binding in owner.BINDINGS:
            for key in set(binding.key.split(",")) - MOVING_KEYS:
                meanings[key].add(meaning_of(binding.action))
    assert {key: found for key, found in meanings.items() if len(found) > 1} == {}
    assert meanings["ctrl+s"] == {"save"} and meanings["ctrl+e"] == {"move('line_end')"}


@pytest.mark.slow
async def test_every_screen_is_reached_without_a_function_key_and_its_bar_says_how():
    async with running("text", size=(80, 24)) as app:
        for label in ("^n next difference", "^o families", "^t view", "^g explain"):
            assert label in app.shown
        for name in list(SCREENS)[1:]:
            await app.press("alt+m", "down", "enter")
            assert app.app.current_mode == name and "^p all actions" in app.shown


def read(*parts):
    keyboard = Keyboard()
    messages = [message for part in parts for message in keyboard.feed(part)]
    messages += keyboard.pause(0.1)
    return [("paste", each.text) if isinstance(each, events.Paste) else each.key for each in messages]


@pytest.mark.parametrize(
    ("sent", "keys"),
    [
        ("\x1bs\x1bs\x1bSx", ["alt+s", "alt+s", "alt+shift+s", "x"]),
        ("\x1bb\x1bf", ["alt+b", "alt+f"]),
        ("\x1b[1;3D\x1b\x1b[D\x1b\x1bOC", ["alt+left", "alt+left", "alt+right"]),
        ("\x1b[115;3u", ["alt+s"]),
        ("\x1b", ["escape"]),
        ("\x1b\x1b", ["escape", "escape"]),
        ("\x1b\x1bs", ["escape", "alt+s"]),
        ("\x1bOP\x1b[20~\x1b[2~\x1b[Z", ["f1", "f9", "insert", "shift+tab"]),
    ],
)
def test_keys_arrive_whole_or_a_character_at_a_time(sent, keys):
    assert read(sent) == keys
    assert read(*sent) == keys


AWKWARD = ["\x1b", "\x1b[32m", "\x1b[200~", "\x1b[201", "\x01", "\x00", "\x11", "\r", "a", "猫", "\x1b[<0;1;1M"]


@given(st.lists(st.sampled_from(AWKWARD)).map("".join), st.integers(1, 20))
def test_a_paste_is_text_whatever_it_holds_and_wherever_it_is_split(text, step):
    sent = f"a\x1b[200~{text}\x1b[201~\x1b[D"
    parts = [sent[at : at + step] for at in range(0, len(sent), step)]
    assert read(*parts) == ["a", ("paste", text), "left"]


def test_a_paste_outlasts_a_pause_but_one_that_never_ends_gives_the_keys_back():
    keyboard = Keyboard()
    assert not [*keyboard.feed("\x1b[200~one\x1b"), *keyboard.pause(2), *keyboard.feed("two")]
    assert [paste.text for paste in keyboard.pause(60)] == ["one\x1btwo"]
    assert [key.key for key in keyboard.feed("\x11")] == ["ctrl+q"]


@pytest.mark.posix
@pytest.mark.slow
def test_alt_keys_and_pastes_in_a_terminal():
    with Terminal([*TOKVIEW, "one two three four", "-m", "gpt2"]) as terminal:
        terminal.wait_for("gpt2")
        terminal.send("\x05\x1bb4\x1b[1;3D\x1b[1;3D3\x1b\x1b[D\x1b\x1b[D2\x1bf!\x1bs\x1bs\x1be")
        terminal.wait_for("one 2two! 3three 4four")
        terminal.wait_for("specials: ordinary BOS: on")
        terminal.send("\x1b[200~ \x1b[32mPASS\x1b[0m\x01\x11 12\x1b[201~")
        terminal.wait_for("one 2two! ␛[32mPASS␛[0m␁␑ 12 3three 4four")
