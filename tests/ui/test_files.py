"""Open, Save and Save as: a file is written only when asked, and nothing is lost unasked."""

import codecs
from pathlib import Path

import pytest

from inspector.ui.dialogs.basic import Question
from tests.ui.driver import running

pytestmark = pytest.mark.slow
GPT2 = ("gpt2",)


async def type_path(app, name):
    app.app.focused.value = name
    await app.press("enter")


async def open_file(app, content, name="a.txt"):
    path = Path(name)
    path.write_bytes(content)
    await app.press("ctrl+l")
    await type_path(app, name)
    return path


def question(app):
    screen = app.app.screen
    return screen.reason if isinstance(screen, Question) else None


def has_quit(app):
    return app.app.return_code is not None


async def test_a_file_keeps_its_form_and_compare_measures_from_its_opening():
    async with running(families=GPT2) as app:
        session = app.app.session
        path = await open_file(app, codecs.BOM_UTF16_LE + "one\r\ntwo".encode("utf-16-le"))
        assert (session.text_name, session.opened_data) == ("a.txt", b"one\r\ntwo")
        await app.press("ctrl+z", "ctrl+e", "!", "enter", "x", "right", "y")
        assert session.text_name == "a.txt ●" and "a.txt ●" in app.shown
        assert path.read_text("utf-16") == "one\ntwo"
        await app.press("ctrl+s")
        assert path.read_bytes() == codecs.BOM_UTF16_LE + "one!\r\nx\r\nytwo".encode("utf-16-le")
        assert (session.text_name, session.opened_data) == ("a.txt", b"one\r\ntwo")
        await app.pilot.press("ctrl+q")
        assert has_quit(app)


@pytest.mark.parametrize(("answer", "content"), [(["enter"], b"xa"), (["down", "enter"], b"a")])
async def test_quitting_asks_about_edits(answer, content):
    async with running(families=GPT2) as app:
        path = await open_file(app, b"a")
        await app.press("x", "ctrl+q", "ctrl+q")
        assert "would be lost" in question(app)
        await app.press("escape")
        assert not has_quit(app) and app.text == "xa" and not question(app)
        await app.press("ctrl+c", "ctrl+c")
        await app.pilot.press(*answer)
        assert has_quit(app) and path.read_bytes() == content


@pytest.mark.parametrize(
    ("given", "typed", "asks"), [(None, "a", False), ("a " * 200, "", False), ("a " * 200, "a", True)]
)
async def test_a_text_in_no_file_is_asked_about_if_it_is_long_and_edited(given, typed, asks):
    async with running(given, GPT2) as app:
        await app.pilot.press(*typed, "ctrl+q")
        await app.pilot.pause()
        assert has_quit(app) is not asks


async def test_opening_another_file_asks_first():
    async with running(families=GPT2) as app:
        first = await open_file(app, b"a")
        await app.press("x")
        await open_file(app, b"b", "b.txt")
        await app.press("escape")
        assert app.text == "xa"
        await open_file(app, b"b", "b.txt")
        await app.press("enter", "ctrl+z")
        assert (first.read_bytes(), app.text, app.app.session.opened_data) == (b"xa", "b", b"b")


async def test_a_file_that_changed_on_disk_is_not_overwritten_unasked():
    async with running(families=GPT2) as app:
        path = await open_file(app, b"a")
        path.write_bytes(b"b")
        await app.press("x", "ctrl+q", "enter")
        assert "Another program" in question(app)
        await app.press("escape")
        assert path.read_bytes() == b"b" and not has_quit(app)
        await app.press("ctrl+s", "down", "enter")
        assert path.read_bytes() == b"xa"


async def test_an_encoding_is_asked_for_and_a_character_that_it_lacks_is_refused():
    async with running(families=GPT2) as app:
        path = await open_file(app, b"caf\xe9")
        await app.press(*"cp1252", "enter", "猫", "ctrl+s")
        assert "U+732B" in question(app)
        await app.press("enter")
        await type_path(app, "b.txt")
        assert path.read_bytes() == b"caf\xe9" and Path("b.txt").read_bytes() == "猫café".encode()
        assert app.app.session.text_name == "b.txt"


async def test_save_as_asks_before_it_overwrites_and_says_why_it_failed():
    Path("taken").write_bytes(b"theirs")
    async with running("mine", GPT2) as app:
        await app.press("ctrl+s")
        await type_path(app, "taken")
        assert "exists" in question(app)
        await app.press("enter")
        await type_path(app, "no/folder")
        assert "no/folder" in question(app).replace("\\", "/") and Path("taken").read_bytes() == b"theirs"
        await app.press("escape", "alt+shift+s")
        await type_path(app, "taken")
        await app.press("down", "enter")
        assert Path("taken").read_bytes() == b"mine"


async def test_an_example_does_not_go_into_a_file_unasked():
    async with running(screen="chat") as app:
        path = await open_file(app, b"[]")
        await app.press("ctrl+n", "ctrl+s")
        assert "replaced" in question(app) and path.read_bytes() == b"[]"


async def test_a_path_is_completed_and_a_slip_leaves_the_prompt_open():
    Path("folder").mkdir()
    Path("folder/prompt.txt").write_bytes(b"found")
    async with running(families=GPT2) as app:
        await app.press("ctrl+l", "z", "enter", "backspace", "f", "tab", "down", "enter")
        assert app.text == "found"
