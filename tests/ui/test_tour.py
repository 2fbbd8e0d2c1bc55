"""The tour, as a student takes it."""

import pytest
from msgspec.structs import replace

from inspector.analysis.learn.lessons import with_figures
from tests.support.sources import load
from tests.ui.driver import running

pytestmark = pytest.mark.slow
MARKS = ["·", "‹", "Ġ", "▁", "##", "↵", "◆", "≈", "⚑", "�"]


async def test_every_question_and_answer_fits_80_by_24_with_its_example_and_marks_are_explained_on_sight():
    async with running(screen="learn", size=(80, 24)) as app:
        screen = app.app.screen
        explained = ""
        for lesson in screen.lessons:
            for report in (screen.prose, screen.example):
                assert report.virtual_size.height <= report.size.height, lesson.title
            for mark in lesson.marks:
                assert mark in lesson.body
                explained += mark
            await app.press(*with_figures(lesson.accept[0], load), "enter")
            assert "✓ Right." in app.shown and "{{" not in app.shown
            for report in (screen.prose, screen.example):
                assert report.virtual_size.height <= report.size.height, f"the answer to {lesson.title}"
            # A heading has a dot between two spaces.
            shown = app.shown.replace(" · ", "").replace("‹ Screens", "")
            assert [mark for mark in MARKS if mark in shown and mark not in explained] == [], lesson.title
            await app.press("enter")
        assert app.app.current_mode == "compare"


async def test_a_guess_is_typed_into_its_own_line_and_checked():
    async with running(screen="learn") as app:
        screen = app.app.screen
        await app.press(*"hm", "enter")
        assert not screen.is_revealed and "Type words or subwords." in screen.guess.placeholder
        assert screen.editor.buffer.text() == screen.lesson.text
        await app.press(*"words", "enter")
        assert "✗ Not “words”." in app.shown and "Why tokens? ✗" in app.shown
        await app.press("enter", "tab", "!")
        assert screen.editor.buffer.text() == screen.lessons[1].text + "!" and "6 tokens" in app.shown


async def test_the_tour_ends_with_its_score_before_the_further_lessons():
    async with running(screen="learn") as app:
        await app.press("ctrl+f", *["down"] * 7, "enter")
        await app.press("y", "enter")
        assert "you got 1 of 1 right" in " ".join(app.shown.split())
        await app.press("enter")
        assert "further lesson" in app.shown


async def test_back_goes_from_an_answer_to_its_lesson_and_then_to_the_one_before():
    async with running(screen="learn", size=(80, 24)) as app:
        await app.press("enter", "enter", "5", "enter")
        assert "An id is a row" in app.shown and "A model computes" not in app.shown
        await app.press("ctrl+r")
        assert "A model computes" in app.shown
        await app.press("ctrl+r")
        assert "Why tokens?" in app.shown


async def test_an_entity_in_a_lesson_cannot_reorder_the_screen():
    async with running(screen="learn") as app:
        screen = app.app.screen
        screen.lessons[1] = replace(screen.lessons[1], body="a&#x202e;b&#27;[31m")
        await app.press("enter", "enter")
        assert "a‹U+202E›b" in app.shown and "\x1b" not in app.shown
