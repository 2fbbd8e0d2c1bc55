"""The Data screen, on a folder and on a data set."""

import json
import re

import pytest

from tests.support import oracles
from tests.support.command import TOKVIEW
from tests.support.skips import ExpectedSkip
from tests.support.terminal import Terminal
from tests.ui.driver import running

pytestmark = pytest.mark.slow
gpt2_ids = oracles.for_family("gpt2")[0]
qwen3_ids = oracles.for_family("qwen3")[0]
FILES = {"a.txt": "plain words " * 30, "b [red].txt": "猫が好きです。", "sub/c.txt": "x"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")
    (tmp_path / "picture.png").write_bytes(b"\x89PNG\0\0")
    return tmp_path


def saved(tmp_path, rows):
    path = tmp_path / "rows.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


async def open_path(app, path):
    await app.pilot.press("ctrl+l")
    app.app.screen.query_one("Field").value = str(path)
    await app.press("enter")


def chosen_line(app):
    (line,) = [line for line in app.app.screen.rows.plain_text.splitlines() if line.startswith("▶")]
    return line


async def test_a_folder_is_counted_sorted_and_opened(folder):
    async with running(screen="data") as app:
        await open_path(app, folder)
        assert "3 files" in app.shown and re.search(r"picture.png .* binary", app.shown)
        assert re.search(rf"gpt2 +{sum(len(gpt2_ids(text)) for text in FILES.values())} ", app.shown)
        await app.press("right", "alt+o")
        assert "c.txt" in chosen_line(app)
        await app.press("d")
        text = FILES["b [red].txt"]
        assert f"{len(gpt2_ids(text)) / len(qwen3_ids(text)):.2f}× gpt2" in chosen_line(app)
        await app.press("enter")
        assert app.app.current_mode == "compare" and app.text == text
        assert app.app.session.document.file.path == folder / "b [red].txt"


async def test_multiples_of_a_baseline_and_totals_by_folder(folder):
    async with running(families=["gpt2"], screen="data") as app:
        await open_path(app, folder)
        await app.press("down", "b", "up")
        first, second, third = (len(gpt2_ids(text)) for text in FILES.values())
        assert f"{first / second:.2f}×" in chosen_line(app) and "as multiples of b [red].txt" in app.shown
        await app.press("b", "t")
        assert re.match(rf"▶\./ .* {first + second + third} ", chosen_line(app))
        await app.press("down", "enter")
        assert "sub · 1 file" in app.shown


async def test_opening_a_file_asks_before_edits_are_lost(folder):
    async with running("", screen="compare") as app:
        await app.press(*"mine", "alt+q")
        await open_path(app, folder)
        await app.press("enter")
        await app.press("escape")
        assert app.text == "mine"


async def test_a_row_with_a_problem_is_found_and_opened_in_chat(tmp_path):
    rows = [{"instruction": f"Say {number}.", "output": str(number)} for number in range(1, 201)]
    rows[149]["output"] = ""
    async with running(families=["smollm2", "gpt2"], screen="data", size=(80, 24)) as app:
        await open_path(app, saved(tmp_path, rows))
        assert "200 rows · Alpaca" in app.shown and "No chat template here for gpt2" in app.shown
        await app.press("!", "enter")
        assert "1 of 1 with a problem" in app.shown and re.match(r"▶ *150 .* empty reply", chosen_line(app))
        await app.press("alt+x")
        assert "Generic ChatML" in app.shown and "gpt2" in app.app.screen.rows.plain_text
        await app.press("alt+x")
        await app.press("enter")
        assert app.app.current_mode == "chat" and "Say 150." in app.shown and "empty reply" in app.shown


async def test_an_unclear_layout_is_asked_about_and_a_limit_counts_again(tmp_path):
    rows = [{"title": "Short", "body": "word " * count} for count in (3, 50)]
    async with running(families=["gpt2"], screen="data") as app:
        await open_path(app, saved(tmp_path, rows))
        await app.press("down", "enter")
        assert 'plain text ("body")' in app.shown and 'Left out: "title"' in app.shown
        await app.press("alt+l", *"10", "enter")
        await app.press("end")
        assert f"{len(gpt2_ids(rows[1]['body']))}✂ too long" in chosen_line(app)
        await app.press("enter")
        assert app.text == rows[1]["body"]


async def test_a_row_is_not_opened_from_a_file_that_has_changed(tmp_path):
    async with running("mine", families=["gpt2"], screen="data") as app:
        await open_path(app, saved(tmp_path, [{"text": "one"}, {"text": "two"}]))
        saved(tmp_path, [{"text": "two"}])
        await app.press("enter")
        assert app.text == "mine" and "has changed" in app.notices and "1 row" in app.shown


@pytest.mark.posix
async def test_a_file_whose_name_is_not_text(tmp_path):
    try:
        (tmp_path / "bad\udcff.txt").write_text("inside")
    except OSError:
        raise ExpectedSkip("this file system takes no such name") from None
    async with running(families=["gpt2"], screen="data") as app:
        await open_path(app, tmp_path)
        await app.press("enter")
        assert app.text == "inside"


async def test_the_mouse_sorts_and_chooses(folder):
    async with running(screen="data") as app:
        await open_path(app, folder)
        rows = app.app.screen.rows
        await app.pilot.click(rows, (rows.plain_text.splitlines()[1].index("gpt2"), 1))
        await app.pilot.click(rows, (5, 3))
        assert "gpt2▼" in rows.plain_text and "b [red].txt" in chosen_line(app)


async def test_a_file_that_is_no_data_set_says_so(folder):
    async with running(screen="data") as app:
        await open_path(app, folder / "picture.png")
        assert "picture.png: it is binary" in app.notices


@pytest.mark.posix
def test_a_folder_as_the_argument(folder):
    with Terminal([*TOKVIEW, str(folder), "-m", "gpt2"]) as terminal:
        terminal.wait_for("3 files")
        terminal.press("ctrl+q")
        assert terminal.exit_status() == 0
