import json

import pytest
from textual import events

from inspector.ui.session import Session
from inspector.ui.settings import read_settings
from tests.support import families, oracles, texts
from tests.ui.driver import running, settled


async def test_typing_replaces_the_sample_and_every_pane_follows():
    async with running() as app:
        assert "strawberry" in app.shown
        await app.press(*"47 [/x]")
        assert app.text == "47 [/x]"
        await app.press("alt+a", *["ctrl+t"] * 4)
        assert "qwen3 · 5 tokens" in app.shown and "gpt2 · 4 tokens · 1.75 bytes each · fewest" in app.shown
        assert "47·[/x]" in app.shown and "1 disagreement" in app.shown


async def test_text_is_held_exactly():
    text = "a\r\nb\nc\f\0\x1b[2J\u2028\x85\u202e\f"
    async with running(text) as app:
        await app.press("ctrl+end", "x", "backspace")
        await app.app.screen.run_action("show_view('ids')")
        await settled(app.pilot)
        assert app.text == text
        assert all(str(id) in app.shown for id in oracles.for_family("gpt2")[0](text))
        assert not {"\r", "\x1b", "\0", "\u202e", "\ufffd"} & set(app.shown)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["end", "ctrl+w"], "one \nsé👍🏽d"),
        (["ctrl+right", "ctrl+k"], "one\nsé👍🏽d"),
        (["down", "right", "right", "delete"], "one two\nséd"),
        (["ctrl+end", "ctrl+u", "tab"], "one two\n\t"),
        (["shift+right", "shift+right", "X", "enter"], "X\ne two\nsé👍🏽d"),
        (["ctrl+shift+right", "ctrl+x", "ctrl+end", "ctrl+v"], " two\nsé👍🏽done"),
        (["ctrl+a", "a", "b", "space", "c", "ctrl+z"], "ab"),
        (["ctrl+a", "backspace", "ctrl+z", "ctrl+y", "ctrl+z"], "one two\nsé👍🏽d"),
        (["end", "down", "up", "!", "pagedown", "home", "?"], "one two!\n?sé👍🏽d"),
    ],
)
async def test_editing_keys(keys, expected):
    async with running("one two\nsé👍🏽d", ["gpt2"]) as app:
        await app.press(*keys)
        assert app.text == expected


async def test_a_paste():
    async with running("") as app:
        app.app.post_message(events.Paste("a\rb"))
        await settled(app.pilot)
        assert app.text == "a\nb"


@pytest.mark.slow
async def test_one_cursor_by_key_click_and_hover():
    async with running("Hello 47 world 38") as app:
        screen = app.app.screen
        await app.press("alt+a", *["ctrl+t"] * 4, "ctrl+n")
        assert screen.scene.lit == (5, 8) and "Disagreement 1 of 2 · digits grouped differently" in app.shown
        await app.press("ctrl+n", "ctrl+n", "ctrl+r")
        assert screen.scene.lit == (14, 17)
        await app.pilot.hover(screen.board.views[1], (1, 1))
        await settled(app.pilot)
        assert (screen.scene.lit, screen.editor.lit, screen.editor.cursor) == ((0, 5), (0, 5), 14)
        await app.pilot.click(screen.board.views[1], (10, 1))
        await settled(app.pilot)
        assert screen.editor.cursor == 8 and app.app.session.active.name == "gpt2"
        assert screen.query_one("Detail").plain_text.splitlines()[-1].split()[:12] == [
            "gpt2",
            "·world",
            "995",
            "20",
            "77",
            "6f",
            "72",
            "6c",
            "64",
            "Ġworld",
            "merge",
            "739",
        ]


@pytest.mark.slow
@pytest.mark.parametrize("keys", [[], ["alt+a"], ["ctrl+t"] * 4])
async def test_a_long_text_scrolls_together_and_is_counted_behind(keys):
    text = texts.source_code()
    async with running(text + "THE END") as app:
        await app.press(*keys, "ctrl+end")
        assert app.shown.count("END") >= 3
        assert f"{len(oracles.for_family('gpt2')[0](text + 'THE END')):,}" in app.shown
        screen = app.app.screen
        for _ in range(30):
            screen.board.views[0].scroll_rows(-2)
        await settled(app.pilot)
        assert screen.board.views[0].top < len(text) - 50
        assert all(0 <= screen.board.views[0].top - view.top < 300 for view in (screen.editor, *screen.board.views))


@pytest.mark.slow
async def test_panes_follow_one_very_long_piece_at_a_pause():
    async with running("ab" * 20_000, ["gpt2"]) as app:
        await app.pilot.press("x")
        await app.press("y")
        assert f"gpt2 · {len(oracles.for_family('gpt2')[0]('xy' + 'ab' * 20_000)):,} tokens" in app.shown


async def test_toggles():
    async with running("<s>[INST]", ["tekken"]) as app:
        await app.press("alt+a")
        assert "2 tokens" in app.shown
        await app.press("alt+e")
        assert "3 tokens" in app.shown and "BOS: on" in app.shown
        await app.press("alt+s")
        assert "specials: text" in app.shown and "◆[INST]" not in app.shown


@pytest.mark.slow
async def test_dead_slots_are_flagged_and_can_be_inserted():
    async with running("我的俱乐部", [families.path_of("qwen3.5")]) as app:
        await app.press("alt+j")
        assert "⚑ slot 104328 spells this, but no merge makes it" in app.shown
        await app.press("ctrl+a", "f10")
        assert "１０" in app.text and app.shown.count("⚑") >= 3


async def test_a_pane_shows_lost_text_and_is_not_the_fewest():
    async with running("ሰላም ለዓለም", ["t5", "qwen3"]) as app:
        assert "t5: 21 bytes lost" in app.shown
        await app.press("alt+a")
        assert "t5 · 4 tokens, 21 bytes lost" in app.shown
        (fewest,) = [line for line in app.shown.splitlines() if "fewest" in line]
        assert "qwen3" in fewest


@pytest.mark.slow
async def test_the_picker_adds_removes_reorders_and_remembers():
    async with running("a") as app:
        await app.press("ctrl+o", *"t5-base", "enter")
        await app.press("shift+up", "shift+up")
        await app.press(*"gpt2", "enter", *"no/such/file.json", "enter")
        await app.press("escape")
        assert [family.name for family in app.app.session.families] == ["t5", "qwen3"] and "t5  " in app.shown
        assert "no such file" in app.notices
    again = Session()
    again.open_remembered()
    assert [family.name for family in again.families] == ["t5", "qwen3"]


@pytest.mark.parametrize(
    "content", [b"", b"\xff{", b'{"families": 5}', b'{"families": [{"name": "o200k"}, {"name": "gone.json"}]}']
)
def test_damaged_or_stale_settings_give_the_defaults(tmp_path, content):
    (tmp_path / "home/config").mkdir(parents=True)
    (tmp_path / "home/config/settings.json").write_bytes(content)
    session = Session()
    session.open_remembered()
    assert [family.name for family in session.families] == ["qwen3", "tekken", "gpt2", "smollm2"]


async def test_the_palette_has_the_actions_and_the_theme_is_remembered(tmp_path):
    async with running("my secret") as app:
        commands = {command.title: command for command in app.app.get_system_commands(app.app.screen)}
        assert {"Next disagreement", "Undo", "Copy the comparison as Markdown"} <= set(commands)
        await commands["Switch between the dark and light themes"].callback()
        assert app.app.theme == "tokview-light" and read_settings().theme == "light"
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.slow
async def test_copying_and_exporting(tmp_path):
    async with running("Hello world", ["gpt2"]) as app:
        await app.press("ctrl+d", "enter")
        assert json.loads(app.copied) == [15496, 995] and "OSC 52" in app.notices
        await app.press("ctrl+d", "down", "enter")
        assert json.loads(app.copied) == ["Hello", " world"]
        await app.press("ctrl+d", "up", "enter", "enter")
        saved = (tmp_path / "comparison.svg").read_bytes()
        assert b"world" in saved
        await app.press("x", "ctrl+d", "up", "enter", "enter")
        assert "exists" in app.notices and (tmp_path / "comparison.svg").read_bytes() == saved


@pytest.mark.slow
async def test_a_family_that_fails_on_the_text_is_closed_and_the_text_is_kept():
    split = {"type": "Split", "pattern": {"Regex": "(é|éé)+$"}}
    path = oracles.saved({"model": {"vocab": {"a": 0}, "merges": []}, "pre_tokenizer": split})
    async with running("", ["gpt2", path]) as app:
        app.app.post_message(events.Paste("é" * 60 + "!"))
        await settled(app.pilot)
        assert "backtracks" in app.notices and app.text == "é" * 60 + "!" and len(app.app.session.families) == 1


@pytest.mark.slow
async def test_a_far_disagreement_is_found_by_a_job():
    text = "the cat sat. " * 3000
    async with running(text + "47") as app:
        await app.press("ctrl+n")
        assert app.app.screen.editor.cursor == len(text) - 1 and "Disagreement 1 of 1" in app.shown


@pytest.mark.slow
async def test_a_long_texts_ids_are_copied_by_a_job():
    text = texts.source_code()[:30_000]
    async with running(text, ["gpt2"]) as app:
        await app.press("ctrl+d", "enter")
        assert json.loads(app.copied) == oracles.for_family("gpt2")[0](text)
