"""What ^d copies and exports."""

import json
from xml.etree import ElementTree

import pytest

from tests.support import oracles
from tests.ui.driver import running

pytestmark = pytest.mark.slow
gpt2_ids = oracles.for_family("gpt2")[0]


def menu(steps):
    return ["ctrl+d", *["down"] * steps, "enter"]


async def test_a_selection_gives_the_tokens_that_it_touches_and_says_so():
    async with running("Hello strawberry world", ["gpt2"]) as app:
        await app.press("ctrl+end", *["shift+left"] * 8, *menu(0))
        assert json.loads(app.copied) == gpt2_ids(" strawberry world")
        assert "only the selection" in app.notices


async def test_a_summary_of_the_text_and_of_a_selection():
    async with running("47 cats and 47 dogs, 385") as app:
        await app.press(*menu(2))
        assert "24 bytes, 3 disagreements" in app.copied
        assert "selection" not in app.notices
        await app.press("ctrl+end", "shift+left", *menu(2))
        assert "4 bytes, 1 disagreement" in app.copied
        assert "only the selection" in app.notices


@pytest.mark.parametrize(("steps", "name"), [(4, "summary.svg"), (5, "comparison.svg")])
async def test_a_selection_is_exported_from_a_text_too_long_to_export(tmp_path, steps, name):
    async with running("private words\n" * 3000 + "last 385") as app:
        await app.press("ctrl+end", "shift+home", *menu(steps), "enter")
    text = "".join(ElementTree.parse(tmp_path / name).getroot().itertext())
    assert "A selection" in text
    assert "385" in text
    assert "private" not in text


async def test_a_long_text_has_a_summary_but_no_picture():
    async with running("47 cats\n" * 3000) as app:
        await app.press(*menu(2))
        assert "|3,000|`4│7`|`47`|" in app.copied
        await app.press(*menu(5))
        assert "select less" in app.notices


async def test_a_name_that_is_typed_takes_the_place_of_the_suggested_one(tmp_path):
    async with running("47 cats") as app:
        await app.press(*menu(4))
        await app.press(*"mine.html", "enter")
    assert [path.name for path in tmp_path.glob("*.html")] == ["mine.html"]
