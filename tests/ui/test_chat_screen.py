import json
from pathlib import Path

import pytest

from tests.support.command import TOKVIEW
from tests.support.terminal import Terminal
from tests.ui.driver import running

F6 = "\x1b[17~"
MESSAGES = [{"role": "user", "content": "my own words"}]


def chat(*families):
    return running(families=families or ["smollm2"], screen="chat", size=(160, 48))


async def open_file(app, text):
    path = Path("m")
    path.write_text(text)
    await app.press("ctrl+l", "m", "enter")
    return path


@pytest.mark.slow
async def test_an_injected_token_is_flagged_and_broken_json_is_survived():
    async with chat() as app:
        assert "No problems" in app.shown
        await app.press("ctrl+n")
        assert "control token in content" in app.shown
        await app.press("alt+v", "]")
        assert "JSON is broken" in app.shown
        await app.press("alt+v")
        assert "stay as they are" in app.notices


async def test_a_generation_prompt_is_added_by_the_commands_rule_until_told_otherwise():
    async with chat() as app:
        assert "prompt off" in app.shown
        turns = app.shown.count("◆<|im_start|>")
        await app.press("alt+p")
        assert "prompt on" in app.shown and app.shown.count("◆<|im_start|>") == turns + 1


@pytest.mark.slow
async def test_the_generic_template_waits_for_its_key_and_is_labelled(home):
    async with chat("qwen3", "tekken") as app:
        assert "Qwen/Qwen3-8B" in app.shown and "<|im_start|>" not in app.shown
        await app.press("alt+x")
        assert "This is generic ChatML" in app.shown and "<|im_start|>" in app.shown and "[INST]" in app.shown


@pytest.mark.slow
async def test_the_makers_template_is_fetched_and_named(server):
    server.add_repo("Qwen/Qwen3-8B", {"tokenizer_config.json": {"chat_template": "fetched"}})
    async with chat("qwen3") as app:
        assert "fetched" in app.shown.replace("│", "") and "This is the template of Qwen/Qwen3-8B" in app.shown


@pytest.mark.slow
async def test_a_json_file_is_edited_as_text_and_saved_as_json():
    async with chat() as app:
        path = await open_file(app, json.dumps(MESSAGES))
        editor = app.app.screen.editor
        await app.press("alt+v")
        assert editor.buffer.text() == "@user\nmy own words\n"
        await app.press("alt+v")
        assert not editor.document.is_edited
        await app.press("alt+v", "ctrl+end", "left", "s", "ctrl+s")
        assert json.loads(path.read_text()) == [{"role": "user", "content": "my own wordss"}]


@pytest.mark.slow
async def test_the_rows_of_a_file_are_stepped_through():
    async with chat() as app:
        text = f'{json.dumps(MESSAGES)}\n{{"messages": 5}}\n{json.dumps(MESSAGES)}\n'
        await open_file(app, text)
        assert "row 1/3" in app.shown
        await app.press("ctrl+n")
        assert "row 2: expected" in app.shown
        await app.press("ctrl+n")
        assert "row 3/3" in app.shown and app.app.screen.editor.buffer.text() == text


@pytest.mark.slow
@pytest.mark.posix
def test_a_messages_file_opens_on_compare_and_names_the_key_for_chat():
    Path("talk.json").write_text(json.dumps(MESSAGES))
    with Terminal([*TOKVIEW, "talk.json", "-m", "tekken"]) as terminal:
        terminal.wait_for("This file holds messages. F6")
        assert "Overhead" not in terminal.text
        terminal.send(F6)
        terminal.wait_for("[INST]")
        assert "talk.json" in terminal.text and "Overhead" in terminal.text
