"""What the lessons say is true, and a guess is judged as a teacher would."""

import pytest

from inspector import TokviewError
from inspector.analysis.explain.trace import trace_piece
from inspector.analysis.learn.guesses import is_right
from inspector.analysis.learn.lessons import read_lesson, read_lessons, with_figures
from tests.support import oracles, sources
from tests.support.sources import load

gpt2, qwen3, tekken, bert = (oracles.for_family(name)[0] for name in ("gpt2", "qwen3", "tekken", "bert"))
# In the format of version 0.1.0.
OLD_LESSON = """+++
title = "Capitals"
text = "hello"
families = ["gpt2"]
+++
`hello` is {{count gpt2 "hello"}} token.

## Question
And in capitals?

## Answer
More.
"""


def test_every_figure_is_worked_out_and_every_guess_can_be_checked():
    lessons = read_lessons()
    for lesson in lessons:
        assert "{{" not in with_figures(lesson.body + lesson.question + lesson.answer, load)
        accepted = [with_figures(answer, load) for answer in lesson.accept]
        assert is_right(accepted[0], accepted, lesson.choices)
        assert accepted[0] in with_figures(lesson.answer, load).lower()


def test_the_tour_can_be_read_in_ten_minutes():
    words = sum(
        len(f"{each.body} {each.question} {each.answer}".split()) for each in read_lessons() if not each.further
    )
    # At 150 words a minute, with 20 seconds for each of the eight guesses.
    assert words / 150 + 8 / 3 < 10


def test_what_the_lessons_claim_in_words():
    assert len(set(gpt2("My cat saw my cat"))) == 4 and len(gpt2(" tokview")) > 1
    assert len(gpt2("猫")) == 3 and len(gpt2(" cat")) == 1
    assert (len(gpt2("lower")), len(gpt2("lowest"))) == (1, 2)
    assert (len(gpt2(" 2001")), len(gpt2(" 2023"))) == (1, 2)
    assert gpt2("es") < gpt2("ow") < gpt2("we") and gpt2("owes") == gpt2("ow") + gpt2("es")
    assert len("the cat sat on the mat".replace("at", "@")) == 19
    assert len(gpt2(" strawberry")) == 1 and len(gpt2(" s t r a w")) == 5
    assert 3 * len(tekken("สวัสดี")) == len(gpt2("สวัสดี")) and all(len(letter.encode()) == 3 for letter in "สวัสดี")
    assert len(gpt2(" 38")) == 1 and len(qwen3("1234567")) == 7
    assert gpt2("1234567") != gpt2("1") + gpt2("234") + gpt2("567")
    narrow, wide = (f"if x:\n{' ' * indent}go()" for indent in (8, 16))
    assert gpt2(narrow).count(*gpt2(" ")) == 7 and len(gpt2("  ")) == 2
    assert (len(gpt2(wide)) - len(gpt2(narrow)), len(qwen3(wide)) - len(qwen3(narrow))) == (8, 0)
    assert gpt2("The sky is ")[-1:] == gpt2(" ") and len(gpt2(" blue")) == len(gpt2("blue")) == 1
    assert bert("Café CAFE") == bert("café cafe") and bert("🐈") == bert("🦉") == bert("[UNK]")
    assert len(gpt2(" TheNitrome")) == len(gpt2(" SolidGoldMagikarp")) == 1


def test_what_the_first_and_the_last_merges_save():
    (lesson,) = [lesson for lesson in read_lessons() if lesson.show == "sizes"]
    after = {count: len(load("gpt2").with_first_merges(count).encode(lesson.text)) for count in (500, 5000)}
    assert len(lesson.text) - after[500] == 32
    assert [str(after[5000] - len(gpt2(lesson.text)))] == lesson.accept


def test_the_best_path_without_hap():
    t5 = load("t5")
    (piece,) = t5.pieces("unhappiest")
    spelled = "▁unhappiest"
    paths = trace_piece(t5, piece).work.best_paths(len(spelled))
    cuts = [[spelled[edge.start : edge.end] for edge in path.edges] for path in paths]
    assert next(cut for cut in cuts if "hap" not in cut) == ["▁un", "h", "app", "i", "est"]


def test_always_saying_no_does_not_pass():
    answers = [lesson.accept[0] for lesson in read_lessons() if "no" in lesson.choices]
    assert abs(answers.count("yes") - answers.count("no")) <= 1


@pytest.mark.parametrize(
    ("guess", "accepted", "choices", "expected"),
    [
        (" 3 ", ["3"], [], True),
        ("I think three tokens", ["3"], [], True),
        ("3x as much in gpt2", ["3"], [], True),
        ("Nineteen", ["19"], [], True),
        ("nope", ["no"], ["yes", "no"], True),
        ("##izer", ["izer"], [], True),
        ("13", ["3"], [], False),
        ("50257", ["50,257"], [], True),
        ("A and T", ["at"], [], True),
        ("th", ["at"], [], False),
        ("##", ["##"], [], True),
        ("N", ["no"], ["yes", "no"], True),
        ("Yes, I think", ["no"], ["yes", "no"], False),
        ("words", ["subwords"], ["words", "subwords"], False),
        ("sub-words", ["subwords"], ["words", "subwords"], True),
        ("GPT-2", ["tekken"], ["gpt2", "tekken"], False),
    ],
)
def test_a_guess(guess, accepted, choices, expected):
    assert is_right(guess, accepted, choices) is expected


@pytest.mark.parametrize(
    ("guess", "choices"),
    [("many", []), ("2 or 3", []), ("maybe", ["yes", "no"]), ("No idea", ["yes", "no"]), ("?", ["yes", "no"])],
)
def test_what_is_no_answer_is_asked_for_again(guess, choices):
    with pytest.raises(TokviewError, match="Type "):
        is_right(guess, choices[:1] or ["3"], choices)


def test_a_lesson_in_the_first_format_opens(tmp_path):
    (path := tmp_path / "own.md").write_text(OLD_LESSON)
    assert with_figures(read_lesson(path).body, load) == "`hello` is 1 token."


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("## Answer", "## Reply"), "## Answer"),
        (("show =", 'families = ["o200k"]\nshow ='), "bundled"),
        (("accept = ['{{count gpt2", "accept = ['{{count o200k"), "bundled"),
        (("show =", 'choices = ["yes"]\nshow ='), "among its choices"),
        (("{{bytes", "{{guess"), "not a figure"),
        (("title =", "name ="), "head"),
    ],
)
def test_a_teachers_mistakes_are_named(tmp_path, change, message):
    source = (sources.ROOT / "data/lessons/03-bytes.md").read_text("utf-8")
    (path := tmp_path / "own.md").write_text(source.replace(*change), "utf-8")
    with pytest.raises(TokviewError, match=f"own.md.*{message}"):
        read_lesson(path)
