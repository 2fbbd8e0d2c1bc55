"""Selections, line costs, changes, the limit and the scrollbar."""

import re

import pytest

from tests.support import families, oracles, texts
from tests.ui.driver import app_with, running, settled

LINES = "".join(f"Line {number} of the prompt says that strawberries cost {number * 7}.\n" for number in range(1, 301))


def count(name, text):
    return len(oracles.for_family(name)[0](text))


def first_lines(number):
    return "".join(LINES.splitlines(keepends=True)[:number])


async def drag(app, widget, start, end):
    await app.pilot.mouse_down(widget, start)
    await app.pilot.hover(widget, end)
    await app.pilot.mouse_up(widget, end)
    await settled(app.pilot)


@pytest.mark.slow
async def test_a_selection_shows_each_familys_count():
    async with running(LINES) as app:
        await app.press(*["shift+down"] * 8)
        assert app.app.screen.editor.selection == (0, len(first_lines(4)))
        for name in ("qwen3", "gpt2"):
            assert f"{name} · {count(name, first_lines(4))} selected" in app.shown
        await app.press("ctrl+a")
        assert f"gpt2 · {count('gpt2', LINES):,} selected" in app.shown


@pytest.mark.parametrize("backwards", [False, True])
async def test_dragging_in_a_pane_selects_whole_tokens(backwards):
    async with running(LINES) as app:
        screen = app.app.screen
        ends = [(8, 1), (16, 1)]
        await drag(app, screen.board.views[1], *(ends[::-1] if backwards else ends))
        assert screen.session.buffer.text(*screen.editor.selection) == " of the prompt"
        assert "gpt2 · 3 selected" in app.shown


async def test_the_aligned_view_counts_a_selection_in_its_labels():
    async with running("1234567 cats") as app:
        await app.press("ctrl+shift+right")
        assert re.search(r"qwen3 +7 ", app.shown) and re.search(rf"gpt2 +{count('gpt2', '1234567')} ", app.shown)
        assert "selection" in app.shown


@pytest.mark.slow
async def test_the_gutter_gives_each_lines_cost():
    async with running(LINES) as app:
        await app.press("alt+g")
        for view, name in zip(app.app.screen.board.views, ("qwen3", "gpt2")):
            costs = [int(cost) for cost in re.findall(r"(\d+) ▏", view.plain_text)]
            assert len(costs) > 5 and costs == [count(name, line) for line in LINES.splitlines(True)[: len(costs)]]


@pytest.mark.slow
async def test_titles_show_the_change_since_the_text_was_opened():
    async with running(LINES, ["qwen3"]) as app:
        assert not set("▲▼") & set(app.shown)
        await app.press(*"12345 ")
        assert f"▲{count('qwen3', '12345 ' + LINES) - count('qwen3', LINES)} " in app.shown
        # A family that is opened later has to count the old text too.
        await app.press("ctrl+o", *"gpt2", "enter", "escape")
        assert f"▲{count('gpt2', '12345 ' + LINES) - count('gpt2', LINES)} " in app.app.screen.board.views[1].plain_text
        await app.press("ctrl+k")
        assert app.shown.count("▼") == 2


@pytest.mark.slow
async def test_a_limit_marks_each_familys_cut_and_jumps_there():
    limit = count("qwen3", first_lines(200))
    tokview = app_with(LINES)
    tokview.session.limit = limit
    async with tokview.run_test(size=(120, 36)) as pilot:
        await settled(pilot)
        screen = tokview.screen
        qwen3, gpt2 = screen.board.views
        assert screen.editor.cursor == len(first_lines(200)) and "✂ Line·201" in qwen3.plain_text
        assert f"✂ {count('qwen3', LINES) - limit:,} over" in qwen3.plain_text
        await pilot.press("alt+k")
        await settled(pilot)
        assert count("gpt2", LINES[: screen.editor.cursor]) == limit and gpt2.plain_text.count("✂") == 2


@pytest.mark.slow
async def test_the_limit_is_set_and_cleared_in_the_app():
    async with running("one two three four") as app:
        await app.press("alt+l", *"4k", "enter")
        assert "whole number" in app.notices and app.app.session.limit is None
        await app.press("alt+l", "2", "enter")
        assert app.shown.count(" ✂ ·three") == 2
        await app.press("alt+l", "backspace", "0", "enter")
        assert "✂" not in app.shown


@pytest.mark.slow
async def test_a_long_text_has_its_line_and_token_index():
    async with running(LINES) as app:
        await app.press("ctrl+end", "up", "up", "home")
        assert f"Line 300 · token {count('qwen3', first_lines(299)) + 1:,}" in app.shown


@pytest.mark.slow
async def test_the_scrollbar_can_be_clicked_and_dragged():
    async with running(LINES) as app:
        board = app.app.screen.board
        height = board.scrollbar.size.height
        await app.pilot.click(board.scrollbar, (1, height // 2))
        await settled(app.pilot)
        assert all(0.45 < flow.top / len(LINES) < 0.55 for flow in board.flows)
        assert re.search(r"Line 1[3-6]\d · token", app.shown)
        await drag(app, board.scrollbar, (1, height // 2), (1, height - 1))
        assert all("2100" in flow.plain_text for flow in board.flows) and board.editor.cursor == 0


@pytest.mark.slow
async def test_the_scrollbar_marks_disagreements_and_flags_and_leads_to_them():
    plain = "the cat sat.\n" * 1000
    async with running(plain + "47\n" + plain + "我的俱乐部\n" + plain, [families.path_of("qwen3.5"), "gpt2"]) as app:
        board = app.app.screen.board
        marks = {row: line[0] for row, line in enumerate(board.scrollbar.plain_text.splitlines()) if line[0] != " "}
        third = board.scrollbar.size.height / 3
        (disagreement_row, flag_row) = marks
        assert abs(disagreement_row - third) <= 1 and abs(flag_row - 2 * third) <= 1 and marks[flag_row] == "⚑"
        await app.pilot.click(board.scrollbar, (0, disagreement_row))
        await settled(app.pilot)
        assert board.editor.cursor == len(plain)


async def test_a_text_that_is_counted_by_painting_it_has_its_marks():
    # These two share no cut in it, so it is one block.
    async with running("鉴于对人权的无视和侮蔑,\n" * 200, ["t5", "mistral-v3"]) as app:
        assert "●" in app.app.screen.board.scrollbar.plain_text


async def test_a_text_that_shows_whole_has_no_scrollbar():
    async with running(texts.source_code()[:60]) as app:
        assert not app.app.screen.board.scrollbar.plain_text


@pytest.mark.slow
async def test_the_aligned_view_says_how_the_costliest_family_stands_until_the_limit_is_emptied():
    async with running("47 + 38", size=(80, 24)) as app:
        await app.press("alt+l", "4", "enter")
        assert "qwen3: ✂ 2 over" in app.shown
        await app.press("alt+l", "9", "enter")
        assert "qwen3: 3 left" in app.shown
        await app.press("alt+l", "backspace", "enter")
        assert app.app.session.limit is None and "left" not in app.shown
