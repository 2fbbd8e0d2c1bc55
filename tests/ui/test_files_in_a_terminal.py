"""`tokview FILE`, pipes and bursts of keys, with the real program."""

import shlex

import pytest

from inspector.ui.navigation import SCREENS
from tests.support.command import TOKVIEW, tokview_process
from tests.support.terminal import Terminal

pytestmark = [pytest.mark.posix, pytest.mark.slow]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(b"one two")
    return path


def test_typing_saving_and_quitting_in_one_burst(path):
    with Terminal([*TOKVIEW, "a.txt", "-m", "gpt2"]) as terminal:
        terminal.wait_for("one two")
        terminal.send("new \x13\x11")
        assert terminal.exit_status() == 0 and path.read_bytes() == b"new one two"


def test_quitting_right_behind_an_edit_still_asks(path):
    with Terminal([*TOKVIEW, "a.txt", "-m", "gpt2"]) as terminal:
        terminal.wait_for("one two")
        terminal.send("x\x11")
        terminal.wait_for("Save a.txt?")
        terminal.press("down", "enter")
        assert terminal.exit_status() == 0 and path.read_bytes() == b"one two"


def test_keys_right_behind_find_and_open_go_to_their_prompts_in_order(path):
    with Terminal([*TOKVIEW, "missing.txt", "-m", "gpt2"]) as terminal:
        terminal.wait_for("No file is called missing.txt")
        terminal.send("\x0c.tx\x7fxt\x1bb\x1b[Ha\r")
        terminal.wait_for("one two")
        terminal.send("\x06wx\x7fo\x1bbt")
        terminal.wait_for("Find two")
        terminal.wait_for("1 of 1")


def test_every_screen_is_reached_by_alt_m_and_shows_the_way_to_all_actions():
    with Terminal([*TOKVIEW, "-m", "gpt2"]) as terminal:
        terminal.wait_for("^p all actions")
        for info in list(SCREENS.values())[1:]:
            terminal.send("\x1bm\x1b[B\r")
            terminal.settle(0.6)
            current = "".join(part.text for part in terminal.segments()[0] if part.style.reverse)
            assert current.strip() in (info.title, info.short_title) and "^p all actions" in terminal.text


def test_between_two_pipes_it_prints_as_encode_does(path):
    with Terminal(["sh", "-c", f"cat a.txt | {shlex.join(map(str, TOKVIEW))} | cat > out"]) as terminal:
        assert terminal.exit_status() == 0
    expected = tokview_process("encode", "-f", "a.txt").out
    assert "gpt2" in expected and path.with_name("out").read_text() == expected


def test_a_slip_in_a_command_is_named(path):
    assert tokview_process("cuont", "a.txt").is_refusal("Did you mean count?")


def test_keys_right_behind_the_limit_and_the_families_keys_stay_out_of_the_text(path):
    with Terminal([*TOKVIEW, "a.txt", "-m", "gpt2"]) as terminal:
        terminal.wait_for("one two")
        terminal.send("\x1bl123\r")
        terminal.settle(0.6)
        terminal.send("\x0fsmol")
        terminal.wait_for("│ smol ")
        terminal.press("escape", "ctrl+q")
        assert terminal.exit_status() == 0


@pytest.mark.parametrize(
    ("keys", "dialog"), [("\x04", "Copy or export"), ("\x1bn", "the costliest first"), ("\x1bk", "Limit in tokens")]
)
def test_keys_on_both_sides_of_a_dialogs_key_go_where_they_were_meant(path, keys, dialog):
    with Terminal([*TOKVIEW, "a.txt", "-m", "gpt2", "-m", "qwen3"]) as terminal:
        terminal.wait_for("one two")
        terminal.send(f"47 {keys}stray")
        terminal.wait_for(dialog)
        terminal.press("escape", "ctrl+s", "ctrl+q")
        assert terminal.exit_status() == 0 and path.read_bytes() == b"47 one two"


@pytest.mark.parametrize(("text", "keys"), [("a.txt", "\x1bS"), ("one two", "\x13")])
def test_typing_save_as_and_a_name_in_one_burst(path, text, keys):
    with Terminal([*TOKVIEW, text, "-m", "gpt2"]) as terminal:
        terminal.wait_for("one two")
        terminal.send(f"\x05 three{keys}b.txt\r")
        terminal.wait_for("Saved b.txt")
        assert path.with_name("b.txt").read_bytes() == b"one two three"
