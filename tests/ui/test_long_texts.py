"""Long work goes on behind the keyboard, once, and does not surprise whoever types meanwhile."""

import asyncio
import threading
import time

import pytest

from inspector import jobs
from inspector.text.text_file import save_text_file
from inspector.ui.dialogs.basic import Waiting
from tests.support import oracles
from tests.ui.driver import running, settled

pytestmark = pytest.mark.slow
gpt2_ids = oracles.for_family("gpt2")[0]


async def until(app, is_so):
    async with asyncio.timeout(60):
        while not is_so():
            await app.pilot.pause(0.02)


async def test_typing_in_a_stretch_with_no_cut_never_runs_two_encodes(monkeypatch):
    started = []
    start = jobs.Worker.start

    def noted(worker, *args):
        assert all(job.done() for job in started)
        started.append(start(worker, *args))
        return started[-1]

    text = "a" * 100_000
    async with running(text, ["gpt2", "qwen3"]) as app:
        monkeypatch.setattr(jobs.Worker, "start", noted)
        for count in range(1, 4):
            await app.pilot.press("x")
            await until(app, lambda count=count: len(started) >= count)
        await settled(app.pilot)
        assert len(started) == 3
        assert f"{len(gpt2_ids('xxx' + text)):,} tokens" in app.shown


@pytest.mark.parametrize("keys", [[], ["alt+a"]])
async def test_the_views_follow_the_cursor_through_a_stretch_with_no_shared_edge(keys):
    async with running("x" + "a" * 50_000 + "z", ["gpt2", "qwen3", "tekken"]) as app:
        await app.press(*keys, "ctrl+end")
        for view in app.app.screen.board.views:
            assert "az" in view.plain_text.replace(" ", "")


def stuck_summary(lineup, selected):
    time.sleep(600)


async def test_keys_typed_while_an_export_is_prepared_leave_the_text_and_esc_cancels(monkeypatch):
    monkeypatch.setattr("inspector.display.compare.copies.summary_of", stuck_summary)
    text = "47 cats\n" * 3000
    async with running(text) as app:
        await app.pilot.press("ctrl+d", *["down"] * 4, "enter")
        await until(app, lambda: isinstance(app.app.screen, Waiting))
        await app.press(*"mine", "enter", "escape")
        assert app.text == text
        assert len(app.app.screen_stack) == 1


async def test_what_is_typed_while_a_long_file_is_saved_stays_an_edit(tmp_path, monkeypatch):
    may_write = threading.Event()

    def slow_save(*args):
        may_write.wait(60)
        return save_text_file(*args)

    monkeypatch.setattr("inspector.ui.files._HANDLED_AT_ONCE_BYTES", 0)
    monkeypatch.setattr("inspector.ui.filing.save_text_file", slow_save)
    path = tmp_path / "long"
    path.write_text("text")
    async with running(families=["gpt2"]) as app:
        await app.press("ctrl+l", *"long", "enter")
        await app.pilot.press("a", "ctrl+s")
        await app.pilot.pause(0.2)
        await app.pilot.press("b")
        may_write.set()
        await settled(app.pilot)
        assert (path.read_text(), app.text) == ("atext", "abtext")
        assert "long ●" in app.shown
        await app.press("ctrl+s")
        assert path.read_text() == "abtext"


async def test_a_long_paste_of_ids_is_read_by_a_job():
    async with running(families=["gpt2"], screen="decode") as app:
        app.app.screen.editor.set_text("15496, 995, " * 10_000)
        await app.press()
        assert "20,000 ids" in app.shown and "Hello" in app.shown
        await app.press("x")
        assert "is not an id" in app.shown


async def test_a_long_cut_that_goes_nowhere_leaves_the_text(monkeypatch):
    monkeypatch.setattr("inspector.ui.clipboard._LONG_COPY_BYTES", 0)
    async with running("word", ["gpt2"]) as app:
        await app.press("ctrl+a", "ctrl+x")
        assert app.text == "word" and "Not copied" in app.notices
