"""Bugs, failed audits and vanishing terminals: each is shown for what it is, and no text is lost."""

import asyncio
import os
import signal
import sys
import time

import pytest

from inspector import TokviewError, jobs
from tests.support import oracles
from tests.support.command import TOKVIEW
from tests.support.terminal import Terminal
from tests.ui.driver import app_with, running, settled

WITH_A_BUG_IN_CHAT = """
from inspector.cli import main
from inspector.ui.chat.screen import ChatScreen
ChatScreen.action_toggle_prompt = lambda screen, text="ab" * 3: 1 / 0
main()
"""


def crash_with_text_on_three_screens(terminal):
    terminal.wait_for("gpt2")
    terminal.send("precious")
    terminal.press("f5")
    terminal.wait_for("Ids")
    terminal.send("15496 995")
    terminal.press("f6")
    terminal.wait_for("Messages")
    terminal.send("dear")
    terminal.wait_for("dear@")
    terminal.press("alt+p")
    terminal.wait_for("Press Enter to go back")


@pytest.fixture
def buggy_app(tmp_path):
    with Terminal([sys.executable, "-c", WITH_A_BUG_IN_CHAT, "-m", "gpt2"], (100, 50), cwd=tmp_path) as terminal:
        yield terminal


@pytest.mark.slow
@pytest.mark.posix
class TestInATerminal:
    def test_a_bug_is_printed_and_every_text_is_there_on_going_back(self, buggy_app, tmp_path):
        crash_with_text_on_three_screens(buggy_app)
        # Long paths wrap, so the traceback's first lines may have scrolled off the screen.
        assert b"Traceback" in buggy_app.output and "ZeroDivisionError" in buggy_app.text
        assert b"ababab" not in buggy_app.output and buggy_app.is_restored
        buggy_app.process.send_signal(signal.SIGINT)
        buggy_app.wait_for("Once more")
        buggy_app.send("q\r")
        buggy_app.send("\r")
        buggy_app.wait_for("8 bytes")
        buggy_app.send("so ")
        buggy_app.wait_for("so precious")
        buggy_app.press("f5")
        buggy_app.wait_for("Hello world")
        buggy_app.press("f6")
        buggy_app.wait_for("dear@")
        buggy_app.press("ctrl+q")
        assert buggy_app.exit_status() == 0 and not list(tmp_path.glob("tokview-texts-*"))

    def test_the_texts_can_be_saved_instead(self, buggy_app, tmp_path):
        crash_with_text_on_three_screens(buggy_app)
        buggy_app.send("save\rno/such/folder\r")
        buggy_app.wait_for("cannot save there")
        buggy_app.send("save\r\r")
        assert buggy_app.exit_status() == 2
        saved = {path.name: path.read_text("utf-8") for path in tmp_path.glob("tokview-texts-*/*")}
        assert saved.pop("chat.txt").startswith("dear@")
        assert saved == {"compare.txt": "precious", "decode.txt": "15496 995"}

    def test_a_typo_in_the_styles_is_printed_once(self, tmp_path):
        (tmp_path / "app.tcss").write_text("Screen { colour: red; }")
        script = f"import inspector.cli, inspector.ui.app as a; a.Tokview.CSS_PATH = '{tmp_path}/app.tcss'\n"
        with Terminal([sys.executable, "-c", script + "inspector.cli.main()"], (100, 50)) as terminal:
            assert terminal.exit_status(30) == 2
            assert terminal.text.count("Invalid CSS property") == 1

    def test_the_app_ends_when_its_terminal_goes_away(self):
        with Terminal([*TOKVIEW, "-m", "gpt2"]) as terminal:
            terminal.wait_for("gpt2")
            # This closes the terminal, and leaves `Terminal` something to close.
            os.dup2(os.open(os.devnull, os.O_RDONLY), terminal.master)
            assert terminal.process.wait(30) == 129

    def test_quitting_does_not_wait_for_a_job(self, tmp_path):
        (tmp_path / "emoji").write_text("🍓🦀" * 1_000_000, "utf-8")
        with Terminal([*TOKVIEW, "-f", tmp_path / "emoji"]) as terminal:
            terminal.wait_for("encoding one long piece")
            terminal.settle(1)
            terminal.press("ctrl+q")
            assert terminal.exit_status() == 0
            with pytest.raises(ProcessLookupError):
                os.killpg(terminal.process.pid, 0)


def unaudited():
    return oracles.saved({"model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": []}})


def stuck_audit(tokenizer, progress):
    progress("auditing", 2, 5)
    time.sleep(600)


def refused_audit(tokenizer, progress):
    raise TokviewError("its pattern takes too long")


@pytest.mark.slow
async def test_a_pending_audit_shows_its_progress_and_ends_when_its_family_is_closed(monkeypatch):
    started = []
    start = jobs.start
    monkeypatch.setattr(jobs, "start", lambda *args: started.append(start(*args)) or started[-1])
    monkeypatch.setattr("inspector.ui.audits.audit_of", stuck_audit)
    app = app_with("ab", ["gpt2", unaudited()])
    async with app.run_test(size=(140, 36)) as pilot:
        while ": auditing 40%" not in app.screen.query_one("ViewBar").plain_text:
            await pilot.pause(0.05)
        await pilot.press("ctrl+o", "down", "enter")
        await settled(pilot)
        assert [job.cancelled() for job in started] == [True]


@pytest.mark.slow
async def test_a_long_piece_is_encoded_while_an_audit_reports_its_progress(monkeypatch):
    monkeypatch.setattr("inspector.ui.audits.audit_of", stuck_audit)
    app = app_with("ab" * 20_000, ["gpt2", unaudited()])
    async with app.run_test(size=(140, 36)) as pilot, asyncio.timeout(60):
        while app.session.families[1].audit_note != "auditing 40%":
            await pilot.pause(0.05)
        await pilot.press("x")
        count = len(oracles.for_family("gpt2")[0]("x" + "ab" * 20_000))
        while f"{count:,} tokens" not in app.screen.board.views[0].plain_text:
            await pilot.press("right")


@pytest.mark.slow
async def test_a_failed_audit_says_so_wherever_it_is_missed(monkeypatch):
    monkeypatch.setattr("inspector.ui.audits.audit_of", refused_audit)
    async with running("ab", [unaudited()]) as app:
        assert ": audit failed" in app.shown and "failed: its pattern takes too long" in app.notices
        await app.press("alt+j")
        assert "no flags" not in app.notices
        await app.press("f4")
        assert "3 slots · audit failed" in app.shown and "its pattern takes too long" in app.shown


@pytest.mark.slow
async def test_the_vocabulary_screen_searches_and_judges_its_slots_while_the_audit_runs(monkeypatch):
    monkeypatch.setattr("inspector.ui.audits.stored_audit", lambda spec: None)
    monkeypatch.setattr("inspector.ui.audits.audit_of", stuck_audit)
    app = app_with("ab", [unaudited()], screen="vocabulary")
    async with app.run_test(size=(140, 36)) as pilot:
        await pilot.press("b")
        slots = app.screen.query_one("SlotList")
        while "…" in slots.plain_text:
            await pilot.pause(0.05)
        assert [line.split()[-1] for line in slots.plain_text.splitlines()[1:]] == ["reachable", "no-merge"]
