"""The first screen's offer of today's main models. The real download code runs against a server on loopback."""

import asyncio
import json
import threading
from urllib.parse import urlsplit

import pytest

from inspector.catalog.families import DEFAULT_FAMILIES, MAIN_MODELS, families
from inspector.ui.settings import read_settings
from tests.support import sources
from tests.ui.driver import running, settled

GPT, DEEPSEEK, GEMMA, LLAMA = (families()[name] for name in MAIN_MODELS.values())
GPT_PATH = urlsplit(GPT.url).path
GATED = (403, {"X-Error-Code": "GatedRepo"}, b"")


def open_keys(app):
    return [family.key for family in app.app.session.families]


def serve_gemma(server):
    """A tiny stand-in, which passes because it is at the pinned commit and has the added tokens that are expected."""
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    vocab = {chr(ord(" ") + id): id for id in range(105)}
    added = [{"id": int(id), "content": text, "special": True, **flags} for id, text in GEMMA.expects.items()]
    document = {"model": {"type": "BPE", "vocab": vocab, "merges": []}, "added_tokens": added}
    server.add_repo(GEMMA.repo, {"tokenizer.json": json.dumps(document).encode()}, GEMMA.revision)


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.05)


@pytest.fixture(autouse=True)
def no_audits(monkeypatch):
    """Those of four large vocabularies would take most of these tests' time."""
    monkeypatch.setattr("inspector.ui.audits.Audits.follow", lambda *_: None)
    monkeypatch.setattr("tests.ui.driver.is_busy", lambda app: not all(worker.is_finished for worker in app.workers))


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch):
    """As the command sets it, before it starts the app."""
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")


@pytest.mark.parametrize("width", [50, 80, 120])
async def test_the_first_screen_invites_and_offers_but_downloads_nothing(server, width):
    async with running(size=(width, 24)) as app:
        line = app.app.screen.query_one("Welcome").plain_text
        assert "tour" in line.lower() and "alt+w Download" in line and len(line) == width - 2
        assert width < 80 or "GPT, DeepSeek, Gemma, Llama" in line
        await app.pilot.click("Welcome", offset=(2, 0))
        await settled(app.pilot)
        assert app.app.current_mode == "learn"
    assert server.requests == []


@pytest.mark.slow
async def test_each_failure_is_explained_and_a_second_try_gets_only_what_is_missing(server):
    server.routes[GPT_PATH] = (404, {}, b"")
    server.add_repo(DEEPSEEK.repo, {"tokenizer.json": sources.packaged("deepseek-v3")}, DEEPSEEK.revision)
    server.routes[f"/api/models/{GEMMA.repo}/tree/{GEMMA.revision}"] = GATED
    async with running(None, DEFAULT_FAMILIES, size=(80, 24)) as app:
        await app.pilot.click("Welcome", offset=(70, 0))
        await settled(app.pilot)
        words = " ".join(app.shown.split())
        assert "o200k ✗ failed" in words and "not found (HTTP 404)" in words
        assert f"gemma4 ✗ failed it is gated. Accept its terms at huggingface.co/{GEMMA.repo}" in words
        # Meta's own package is installed, which saves the download.
        assert "deepseek-v4 ✓ ready" in words and "llama4 ✓ ready" in words
        await app.press("escape")
        assert open_keys(app) == ["qwen3", "tekken", "deepseek-v4", "llama4"]
        assert "in place of gpt2, smollm2" in app.notices and "Failed: GPT, Gemma." in app.notices

        server.requests.clear()
        await app.press("alt+w")
        server.routes[GPT_PATH] = sources.openai_rank_file("o200k").read_bytes()
        serve_gemma(server)
        await app.press("enter")
        await settled(app.pilot)
        assert set(open_keys(app)) == set(MAIN_MODELS.values())
        assert [family.name for family in read_settings().families] == open_keys(app)
        assert "alt+w" not in app.app.screen.query_one("Welcome").plain_text
        assert {r.path for r in server.requests if GEMMA.repo not in r.path} == {GPT_PATH}


@pytest.mark.slow
async def test_escape_cancels_a_download_and_keeps_the_users_own_families(server, monkeypatch, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "120")
    release = threading.Event()

    def half_and_wait(handler):
        handler.send_response(200)
        handler.send_header("Content-Length", "2000000")
        handler.end_headers()
        handler.wfile.write(b"x" * 1_000_000)
        release.wait(120)
        raise ConnectionError

    server.routes[GPT_PATH] = half_and_wait
    try:
        async with running("mine", ["gpt2", "bert"]) as app:
            await app.pilot.press("alt+w")
            await until(lambda: "50%" in app.shown and app.shown.count("✗") == 2 and "✓" in app.shown)
            assert list(scratch.glob("tokview-*"))
            await app.press("escape")
            assert not list(scratch.glob("tokview-*"))
            assert "Cancelled: GPT." in app.notices and "Failed: DeepSeek, Gemma." in app.notices
            assert open_keys(app) == ["gpt2", "bert", "llama4"] and app.text == "mine"
            assert not GPT.is_here
    finally:
        release.set()


@pytest.mark.slow
async def test_with_eight_families_open_none_gives_way(home):
    eight = [*sources.BUNDLED, "llama3"]
    async with running("mine", eight) as app:
        await app.press("alt+w")
        assert app.shown.count("cannot reach") == 3
        await app.press("escape")
        assert open_keys(app) == eight and "Here, but not opened: Llama." in app.notices
