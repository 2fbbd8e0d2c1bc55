"""A paste is text in every input, and a notice says what really became of a copy."""

import os
import sys

import pytest
from textual import events

from inspector.ui.clipboard import MAX_OSC_52_BYTES
from inspector.ui.widgets.field import MAX_CHARACTERS
from tests.support.command import TOKVIEW
from tests.support.skips import ExpectedSkip
from tests.support.terminal import Terminal
from tests.ui.driver import running

pytestmark = pytest.mark.slow
AWKWARD = "~\x00 \x1b[32m[/x]\x01\x11\x07\x9b\nend"
OSC_52 = b"\x1b]52;"


async def paste(app, text):
    app.app.post_message(events.Paste(text))
    await app.press()


@pytest.mark.parametrize("key", ["ctrl+f", "ctrl+l", "ctrl+s", "ctrl+o", "alt+l"])
async def test_a_field_holds_any_paste_and_draws_no_control(key):
    async with running("text", ["gpt2"]) as app:
        await app.press(key)
        field = app.app.focused
        await paste(app, "a" * (MAX_CHARACTERS + 1))
        assert "takes up to" in app.notices
        await paste(app, AWKWARD)
        assert field.value == AWKWARD and "~␀ ␛[32m[/x]␁␑␇�↵end" in field.render_line(0).text
        await app.press("enter")
        assert app.text == "text"


@pytest.mark.parametrize("screen", ["explain", "vocabulary", "decode", "chat", "train", "dial", "learn"])
async def test_every_editor_takes_any_paste(screen):
    async with running(families=["gpt2"], screen=screen) as app:
        if screen == "learn":
            await app.press("tab")
        await paste(app, AWKWARD)
        assert app.app.focused.buffer.text().count(AWKWARD) == 1


async def test_pasting_nothing_and_a_cut_that_goes_nowhere_leave_the_text():
    text = "word " * (MAX_OSC_52_BYTES // 5 + 1)
    async with running(text, ["gpt2"]) as app:
        await app.pilot.press("ctrl+a", "ctrl+v", "ctrl+x")
        assert app.text == text and "cannot be read" in app.notices and "Not copied" in app.notices


def with_xclip(folder, script):
    """The app, with a stand-in for xclip and no other clipboard program. Nothing connects to the display."""
    if sys.platform != "linux":
        raise ExpectedSkip("xclip is for Linux")
    xclip = folder / "xclip"
    xclip.write_text(f"#!/bin/sh\nPATH={os.defpath}\n{script}\n")
    xclip.chmod(0o755)
    return Terminal(["env", "DISPLAY=unused", f"PATH={folder}", *TOKVIEW, "mine", "-m", "gpt2"], (120, 24))


@pytest.mark.posix
def test_copy_and_paste_use_the_systems_clipboard(tmp_path):
    held = tmp_path / "held"
    held.write_bytes(b"theirs\x1b ")
    with with_xclip(tmp_path, f'case "$*" in *-o*) cat {held};; *) cat > {held};; esac') as terminal:
        terminal.wait_for("gpt2")
        terminal.send("\x16and \x01\x03")
        terminal.wait_for("Copied.")
        assert held.read_bytes() == b"theirs\x1b and mine" and OSC_52 not in terminal.output


@pytest.mark.posix
def test_when_xclip_fails_the_terminal_is_tried_and_the_notice_says_so(tmp_path):
    with with_xclip(tmp_path, "echo no-display >&2; exit 1") as terminal:
        terminal.wait_for("gpt2")
        terminal.send("\x01\x16")
        terminal.wait_for("gave no text")
        terminal.send("\x03")
        terminal.wait_for("Sent to the terminal")
        assert OSC_52 + b"c;bWluZQ==" in terminal.output
        assert b"Copied" not in terminal.output and b"no-display" not in terminal.output


def slow_xclip(folder):
    """It answers with "theirs", but only once there is a file called go."""
    return with_xclip(folder, f"for n in $(seq 60); do [ -e {folder}/go ] && break; sleep 0.05; done; printf theirs")


@pytest.mark.posix
def test_keys_go_on_while_the_clipboard_hangs_and_its_late_answer_is_not_pasted_behind_them(tmp_path):
    with slow_xclip(tmp_path) as terminal:
        terminal.wait_for("gpt2")
        terminal.send("\x16all ")
        terminal.wait_for("all mine")
        (tmp_path / "go").touch()
        terminal.wait_for("cursor has moved on")
        assert "theirs" not in terminal.text


@pytest.mark.posix
def test_a_slow_clipboard_is_still_pasted(tmp_path):
    with slow_xclip(tmp_path) as terminal:
        terminal.wait_for("gpt2")
        terminal.send("\x16\x1be")
        terminal.wait_for("BOS: on")
        (tmp_path / "go").touch()
        terminal.wait_for("theirsmine")
