"""A message's "weight", as in OpenAI's fine-tuning format."""

import json

import pytest

from inspector import TokviewError
from inspector.analysis.chat.conversation import read_conversation
from tests.analysis.chat.cases import ANSWERED, ASKED, ASKED_AGAIN, TURNS, reviewed, said, trained_texts
from tests.support.command import tokview
from tests.support.trl_templates import trl_templates

PLAIN = "<|im_start|>assistant\n{{ m.content }}<|im_end|>"
MARKED = "{% generation %}<|im_start|>assistant\n{{ m.content }}<|im_end|>.{% endgeneration %}"
MARKED_IN_PARTS = (
    "{% generation %}<|im_start|>assistant:{% endgeneration %}{% generation %}{{ m.content }}<|im_end|>"
    "{% endgeneration %}{% generation %}.{% endgeneration %}"
)


def template(reply):
    unmarked = reply.replace("{% generation %}", "").replace("{% endgeneration %}", "")
    header = unmarked.split("{{")[0]
    return (
        "{% for m in messages %}{% if m.role == 'assistant' %}" + reply + "{% else %}"
        "<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endif %}{% endfor %}"
        "{% if add_generation_prompt %}" + header + "{% endif %}"
    )


def weighted(first, second):
    return [TURNS[0], TURNS[1] | {"weight": first}, TURNS[2], TURNS[3] | {"weight": second}]


@pytest.mark.parametrize("reply", [PLAIN, MARKED, MARKED_IN_PARTS])
@pytest.mark.parametrize(
    ("weights", "kept"), [((0, 1), [1]), ((1.0, 0.0), [0]), ((0, 0), []), ((1, None), [0, 1])], ids=str
)
def test_a_reply_with_weight_0_is_not_trained_and_raises_no_flag(reply, weights, kept):
    without_weights = reviewed(template(reply), TURNS)
    review = reviewed(template(reply), weighted(*weights))
    assert trained_texts(review) == [trained_texts(without_weights)[at] for at in kept]
    assert review.tokens.ids == without_weights.tokens.ids
    assert not review.problems
    assert not any("left out" in note for note in review.notes)


def test_one_mark_around_several_replies_is_divided():
    source = "{% generation %}" + template(PLAIN) + "{% endgeneration %}"
    assert trained_texts(reviewed(source, weighted(1, 0))) == [ANSWERED["content"] + "<|im_end|>"]


@pytest.mark.slow
def test_on_real_templates_a_weight_takes_out_just_its_reply():
    compared = 0
    for name, source in trl_templates().items():
        try:
            whole = reviewed(source, TURNS)
        except TokviewError:
            continue
        if whole.rendering.replies is None:
            continue
        first = reviewed(source, weighted(1, 0))
        second = reviewed(source, weighted(0, 1))
        assert [one + other for one, other in zip(first.trained, second.trained)] == whole.trained, name
        assert TURNS[3]["content"] not in "".join(trained_texts(first)), name
        assert TURNS[1]["content"] not in "".join(trained_texts(second)), name
        assert set(first.problems + second.problems) <= set(whole.problems), name
        compared += 1
    assert compared > 150


def test_only_a_trained_reply_needs_an_end_token():
    [problem] = reviewed(template("<|im_start|>assistant\n{{ m.content }}"), weighted(0, 1)).problems
    assert "no end token follows message 4" in problem.detail


def test_marks_cannot_be_divided_where_the_replies_are_unknown():
    assert reviewed(template(MARKED), [ANSWERED | {"weight": 0}, ASKED, ANSWERED]).trained is None


def test_a_weight_that_would_train_on_a_question_is_named_as_left_out():
    notes = reviewed(template(PLAIN), [ASKED | {"weight": 0}, ANSWERED, ASKED_AGAIN | {"weight": 1}]).notes
    assert any('The "weight" of message 3 is left out' in note for note in notes)


@pytest.mark.parametrize("weight", [0.5, 2, -1, "0", True, [0]])
def test_any_other_weight_is_an_error(weight):
    with pytest.raises(TokviewError, match=r'"weight" of message 2 is .*must be 0'):
        read_conversation(json.dumps([ASKED, ANSWERED | {"weight": weight}]))


def test_the_command_says_which_replies_are_not_trained():
    messages = [ASKED, said("assistant", "Yes.", weight=0)]
    result = tokview("chat", "-m", "smollm2", "--format", "json", json.dumps(messages)).json
    assert (result["trained_count"], result["problems"]) == (0, [])
    assert any('"weight" of 0 keeps message 2 from' in note for note in result["notes"])
