import random
import re

import pytest
import tokenizers

from inspector.ui.navigation import SCREENS
from tests.support import sources, texts
from tests.ui.driver import running, settled


@pytest.mark.slow
async def test_explain_opens_on_the_piece_at_the_cursor_and_steps():
    async with running("the lowest tower", ["gpt2", "tekken"]) as app:
        await app.press(*["right"] * 5, "ctrl+g")
        assert "stored as Ġlowest" in app.shown and "e + s wins: it has the lowest rank" in app.shown
        await app.press("right", "right", "left")
        assert "step 2 of 6" in app.shown
        await app.press("end")
        assert "Done: one symbol is left" in app.shown
        await app.press("v")
        assert "They part at step" in app.shown and "tekken · " in app.shown
        await app.press("n", "escape")
        assert app.text == "the lowest tower" and app.app.current_mode == "compare"


@pytest.mark.slow
@pytest.mark.parametrize(("family", "words"), [("bert", "longest entry"), ("t5", "best paths")])
async def test_explain_knows_the_other_models(family, words):
    async with running("unaffable", [family]) as app:
        await app.press("ctrl+g", "right")
        assert words in app.shown


@pytest.mark.slow
async def test_vocabulary_search_filter_and_witness():
    async with running("mine", screen="vocabulary") as app:
        await app.press(*"æĺ¯")
        assert "Slot 20412" in app.shown and "gpt2 has 42468" in app.shown
        await app.press("ctrl+u", "alt+u", "down", "enter")
        assert "1,932 found · dead" in app.shown
        await app.press("alt+o")
        assert "the split never leaves it whole" in app.shown
        await app.press("alt+u", *["down"] * 3, "enter", "enter")
        assert app.app.current_mode == "compare" and app.text != "mine"
        await app.press("ctrl+z")
        assert app.text == "mine"


@pytest.mark.slow
async def test_decode_guesses_the_family_and_shows_what_is_held():
    async with running(screen="decode") as app:
        assert "gpt2 · 11 ids · the most plausible family" in app.shown and "Hello, my cat is 猫!" in app.shown
        assert "20 e7" in app.shown or "e7 8c" in app.shown
        await app.press(*"1, x")
        assert "'x' is not an id" in app.shown


async def test_decode_shows_labels_and_lets_the_user_choose_a_list():
    async with running(families=["gpt2"], screen="decode") as app:
        app.app.screen.editor.set_text("input_ids=[15496, 995, 50256] labels=[15496, 995, -100]")
        await app.press()
        assert "masked EOS" in app.shown and "label  15496 995    -100" in app.shown
        app.app.screen.editor.set_text("chosen_ids=[15496, 995] rejected_ids=[464, 3797]")
        await app.press()
        assert "could be the ids: chosen_ids, rejected_ids" in app.shown
        await app.press("alt+z", "alt+z")
        assert "Read rejected_ids" in app.shown and "The cat" in app.shown


@pytest.mark.slow
async def test_train_steps_back_saves_and_joins_compare(tmp_path):
    async with running("aaabdaaabac", screen="train") as app:
        await app.press("m", "home", *["right"] * 7, "left")
        assert [left + right for left, right, _ in app.app.screen.learned.merges] == [b"aa", b"aaa", b"aaab"]
        await app.press("w", "enter")
        assert tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json")).encode("aaab").ids == [258]
        await app.press("c")
        assert "trained   5" in app.shown
    assert not list(tmp_path.rglob("*.audit"))


async def test_the_dial_runs_from_bytes_to_the_whole_vocabulary():
    async with running("Hello world", ["gpt2"], screen="dial") as app:
        await app.press("home")
        assert "the first 0 of 50,000 merges" in app.shown and "The text is 11 tokens" in app.shown
        await app.press("end")
        assert "50,000 of 50,000 merges" in app.shown and "The text is 2 tokens" in app.shown


KEYS = [
    *"a1 [/]<nspfmhcv-,",
    *(
        "up",
        "down",
        "left",
        "right",
        "home",
        "end",
        "pageup",
        "pagedown",
        "tab",
        "shift+tab",
        "enter",
        "backspace",
        "delete",
    ),
    *("shift+left", "shift+down", "ctrl+home", "ctrl+end", "ctrl+left", "escape", "f1", "f2", "f10", "猫", "\u0301"),
    *(f"ctrl+{letter}" for letter in "adefgklnorstuvwxyz"),
    *(f"alt+{letter}" for letter in "bcdefhimoprsu"),
]


@pytest.mark.slow
@pytest.mark.parametrize("screen", SCREENS)
async def test_a_monkey_cannot_break_it(screen, monkeypatch):
    """It may pick a family that is not here, so the network is switched off."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    chance = random.Random(screen)
    names = chance.sample(sources.BUNDLED, 3)
    async with running("".join(chance.sample(texts.AWKWARD, 60)), names, screen, (80, 24)) as app:
        for step in range(12):
            await app.pilot.press(*chance.choices(KEYS, k=7))
            width, height = app.app.size
            await chance.choice([app.pilot.click, app.pilot.hover])(
                offset=(chance.randrange(width), chance.randrange(height - 1))
            )
            await app.pilot.press("escape", "escape", *[SCREENS[screen].key] * (screen != "compare"))
            if step % 3 == 2:
                await app.pilot.resize_terminal(*chance.choice([(20, 5), (200, 60), (61, 13), (80, 24)]))
        await settled(app.pilot)
        assert app.app.is_running and app.app.return_code is None


@pytest.mark.slow
@pytest.mark.parametrize("screen", ["decode", "chat", "parity", "data", "learn"])
async def test_no_screen_is_mostly_empty_on_a_large_terminal(screen):
    async with running(families=["smollm2", "tekken"], screen=screen, size=(160, 48)) as app:
        strips = app.app.screen._compositor.render_strips()
        assert sum(bool(strip.text.strip()) for strip in strips) > 48 * 0.6


async def test_a_tall_decode_screen_lists_each_id():
    async with running(screen="decode", size=(120, 48)) as app:
        assert re.search(r"3 +3797 +·cat +20 63 61 74 +Ġcat +3541", app.shown)
