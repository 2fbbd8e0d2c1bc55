"""Scores in the app: the flag in Compare, and the Vocabulary screen."""

import threading

import pytest

from inspector.analysis.vocab.training import stored_scores
from tests.support import sources, weights
from tests.support.weights import GPT2_SLOTS, PLANTED, UNTRAINED
from tests.ui.driver import running, settled

pytestmark = pytest.mark.slow
REPO = "someone/model"


@pytest.fixture(autouse=True)
def nothing_remembered(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKVIEW_HOME", str(tmp_path / "tokview"))


async def name_weights(app, source):
    await app.press("ctrl+l")
    app.app.screen.query_one("Field").value = str(source)
    await app.press("enter")


async def test_typing_an_under_trained_token_flags_it_on_first_start(home):
    async with running(" TheNitrom", size=(80, 24)) as app:
        assert "⚑" not in app.shown
        await app.press("end", "e")
        assert "under-trained candidate: 42089 scores 0.002 in openai-community/gpt2" in app.shown
        await app.press(*"Fan")
        assert "⚑" not in app.shown


async def test_the_vocabulary_sorts_filters_and_maps_by_the_score():
    async with running(families=["gpt2", "t5"], screen="vocabulary", size=(80, 24)) as app:
        screen = app.app.screen
        scores = stored_scores(sources.load("gpt2"))
        assert "61 candidates in openai-community/gpt2" in app.shown and "█ under-trained" in app.shown
        await app.press("alt+o")
        assert screen.found[:61] == scores.candidates and screen.found[-1] == weights.END_OF_TEXT
        assert "an under-trained candidate in openai-community/gpt2" in app.shown
        await app.press("alt+u", "down", "down", "enter", *"Nitrome")
        assert screen.found == [42089]
        await app.press("ctrl+f", "backspace", "shift+tab")
        assert list(screen.found) == list(range(32100)) and "train" not in app.shown


async def test_weights_are_opened_shown_remembered_and_forgotten(tmp_path):
    folder = weights.model_folder(tmp_path / "made", weights.with_alike_rows(rows=GPT2_SLOTS + 47))
    async with running(" strawberry", families=["gpt2"], screen="vocabulary") as app:
        await name_weights(app, folder)
        assert "16 candidates in made · 47 rows of padding" in app.shown
        await app.press("ctrl+end", "enter")
        assert "Row 50303" in app.shown and "this row is padding" in app.notices
        await app.press(*"50256-50258")
        assert list(app.app.screen.found) == [50256, 50257, 50258]
        await app.press("escape", "alt+j")
        assert f"under-trained candidate: {PLANTED[-1]}" in app.shown

    async with running(families=["gpt2"], screen="vocabulary") as app:
        assert sorted(app.app.session.active.scores.candidates) == sorted(UNTRAINED)
        await app.press("ctrl+end")
        await app.app.screen.run_action("forget_weights")
        await settled(app.pilot)
        assert "candidates in openai-community/gpt2" in app.shown and "Slot" in app.shown


async def test_weights_that_give_no_score_leave_the_old_ones(tmp_path):
    async with running(families=["gpt2"], screen="vocabulary") as app:
        await name_weights(app, weights.model_folder(tmp_path / "random", weights.trained()))
        await name_weights(app, weights.model_folder(tmp_path / "[small]", weights.trained(100)))
        assert "random gets no score" in app.notices and "[small]: these weights do not fit gpt2" in app.notices
        assert "candidates in openai-community/gpt2" in app.shown


async def test_no_download_is_offered_for_weights_of_the_wrong_size(tmp_path, server):
    folder = weights.model_folder(tmp_path / "made", weights.trained(100), tokenizer=None)
    server.add_repo(REPO, {"model.safetensors": folder / "model.safetensors"})
    async with running(families=["gpt2"], screen="vocabulary") as app:
        await name_weights(app, REPO)
        assert "these weights do not fit gpt2" in app.notices and "Download" not in app.shown


async def test_a_download_is_asked_for_and_can_be_stopped(tmp_path, server):
    folder = weights.model_folder(tmp_path / "made", weights.with_alike_rows(), tokenizer=None)
    server.add_repo(REPO, {"model.safetensors": folder / "model.safetensors"})
    path = f"/{REPO}/resolve/main/model.safetensors"
    usual = server.routes[path]
    released = threading.Event()
    async with running(families=["gpt2"], screen="vocabulary") as app:
        await name_weights(app, REPO)
        assert f"12.9 MB of {REPO}" in str(app.app.screen.query_one(".reason").content)
        assert server.bytes_sent < 10_000

        server.routes[path] = lambda _: released.wait(60) and usual
        await app.pilot.press("enter")
        while "^l stops" not in app.shown:
            await app.pilot.pause()
        await app.pilot.press("ctrl+l")
        await app.press("enter")
        assert "^l stops" not in app.shown and "candidates in openai-community/gpt2" in app.shown

        released.set()
        await name_weights(app, REPO)
        await app.press("enter")
        assert f"16 candidates in {REPO}" in app.shown and "only their number of rows" in app.notices
