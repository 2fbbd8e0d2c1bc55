"""The table at the cursor."""

import pytest

from tests.support import sources
from tests.ui.driver import running, settled

FOUR = ("qwen3", "tekken", "gpt2", "smollm2")
EIGHT = (*sources.BUNDLED, "llama3")


def lines(app):
    return app.app.screen.query_one("Detail").plain_text.splitlines()


def rows(app):
    return {line.split()[0]: line.split()[1:] for line in lines(app)[2:]}


async def click_title(app, words):
    await app.pilot.click("Detail", offset=(lines(app)[0].index(words), 0))
    await settled(app.pilot)


async def test_the_whole_disagreement_shows_from_anywhere_in_it():
    async with running("47 cats") as app:
        for key in ("home", "right"):
            await app.press(key)
            assert rows(app)["qwen3"][:3] == ["4│7", "19", "22"]
            assert rows(app)["gpt2"][:2] == ["47", "2857"]


async def test_other_columns_give_way_to_the_tokens_and_their_ids():
    async with running("123456789012", size=(80, 24)) as app:
        await app.press("ctrl+a")
        ids = sources.load("qwen3").encode("123456789012")
        assert rows(app)["qwen3"] == ["│".join("123456789012"), *map(str, ids)]


async def test_a_stretch_that_is_too_long_says_so():
    async with running("1" * 60, size=(200, 40)) as app:
        await app.press("ctrl+a")
        assert rows(app)["qwen3"][0].endswith("1│…")


async def test_a_folded_title_has_the_gist_and_a_click_toggles_it():
    async with running(None, FOUR, size=(80, 24)) as app:
        [title] = lines(app)
        assert "digits: 4│7 (3 families) vs 47 (gpt2)" in title
        await app.press("right", "right")
        assert "·+ · qwen3 488 · tekken 1867" in lines(app)[0]
        await click_title(app, "At")
        assert tuple(rows(app)) == FOUR
        await click_title(app, "At")
        assert len(lines(app)) == 1


@pytest.mark.slow
async def test_families_that_do_not_fit_are_counted_and_can_be_reached():
    async with running("47", EIGHT, size=(80, 20)) as app:
        if len(lines(app)) == 1:
            await app.press("alt+t")
        at_first = list(rows(app))
        assert f"+{8 - len(at_first)} more" in lines(app)[0]
        await click_title(app, "more")
        assert {*at_first, *rows(app)} == set(EIGHT)
        await click_title(app, "more")
        assert list(rows(app)) == at_first
        await app.press(*["shift+tab"] * 7)
        assert "llama3" in rows(app)


async def test_each_row_says_what_its_rank_is_unless_the_header_can():
    async with running(" the", ("qwen3", "gpt2", "mistral-v3"), size=(160, 36)) as app:
        await app.press("end")
        assert "rank/score" in lines(app)[1]
        assert "token 279" in lines(app)[2] and "merge 6" in lines(app)[3] and "score -" in lines(app)[4]
    async with running(" the", ("gpt2", "smollm2")) as app:
        assert "merge rank" in lines(app)[1] and "merge" not in lines(app)[2]
