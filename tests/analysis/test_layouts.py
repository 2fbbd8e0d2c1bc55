"""Which layout a data set's rows are taken to have, and what is made of a row."""

import json

import pytest

from inspector import TokviewError
from inspector.analysis.chat.conversation import Conversation, read_conversation
from inspector.analysis.data.sets.examples import Plain, examples_of
from inspector.analysis.data.sets.layouts import Layout, Wish, choose_shape, possible_shapes

Q = {"role": "user", "content": "Q"}
A = {"role": "assistant", "content": "A"}
B = {"role": "assistant", "content": "B"}
HUMAN = {"from": "human", "value": "Q"}
GPT = {"from": "gpt", "value": "A"}
CHAT = [Conversation([Q, A])]
PAIR = [Conversation([Q, A]), Conversation([Q, B])]


@pytest.mark.parametrize(
    ("row", "layout", "examples", "left_out"),
    [
        ({"messages": [Q, A], "id": 7, "prompt": "Q"}, "messages", CHAT, ["id", "prompt"]),
        ([Q, A], "messages", CHAT, []),
        ({"messages": json.dumps([Q, A]), "tools": ""}, "messages", CHAT, []),
        ({"messages": repr([Q, A])}, "messages", CHAT, []),
        ({"prompt": [Q]}, "messages", [Conversation([Q])], []),
        ({"conversations": [HUMAN, GPT], "tools": "[1]"}, "sharegpt", [Conversation([Q, A], [1])], []),
        ({"instruction": "Q", "input": "", "output": "A", "text": "Q A"}, "alpaca", CHAT, ["text"]),
        (
            {"instruction": "I", "input": "x", "output": "B", "system": "S", "history": [["Q", "A"]]},
            "alpaca",
            [Conversation([{"role": "system", "content": "S"}, Q, A, {"role": "user", "content": "I\nx"}, B])],
            [],
        ),
        ({"prompt": "Q", "completion": " A"}, "prompt-completion", [Plain("Q", " A")], []),
        ({"prompt": [Q], "completion": [A]}, "prompt-completion", CHAT, []),
        ({"question": "Q", "answer": "A"}, "prompt-completion", CHAT, []),
        ({"prompt": [Q], "chosen": [A], "rejected": [B]}, "preference", PAIR, []),
        ({"prompt": "Q", "chosen": [A], "rejected": [B]}, "preference", PAIR, []),
        ({"prompt": "Q", "chosen": [Q, A], "rejected": [Q, B]}, "preference", PAIR, ["prompt"]),
        ({"conversations": [HUMAN], "chosen": GPT, "rejected": GPT | {"value": "B"}}, "preference", PAIR, []),
        ({"instruction": "Q", "input": "", "chosen": "A", "rejected": "B"}, "preference", PAIR, []),
        ({"prompt": "Q", "chosen": "A", "rejected": "B"}, "preference", [Plain("Q", "A"), Plain("Q", "B")], []),
        ({"chosen": "QA", "rejected": "QB"}, "preference", [Plain("", "QA"), Plain("", "QB")], []),
        ({"text": " T\r\n", "url": "u"}, "text", [Plain("", " T\r\n")], ["url"]),
        ("T", "text", [Plain("", "T")], []),
    ],
)
def test_a_row(row, layout, examples, left_out):
    shape = choose_shape([row], Wish())
    assert shape.layout == layout
    assert examples_of(row, shape) == (examples, left_out)


@pytest.mark.parametrize(
    ("row", "wish", "examples"),
    [
        ({"body": "T", "text": "U"}, Wish(field="body"), [Plain("", "T")]),
        ({"dialog": [Q, A]}, Wish(field="dialog"), CHAT),
        ({"messages": [Q, A], "text": "T"}, Wish(Layout.TEXT), [Plain("", "T")]),
        ({"messages": [Q, A], "chosen": [Q, A], "rejected": [Q, B]}, Wish(Layout.PREFERENCE), PAIR),
        ({"prompt": "Q", "completion": "A"}, Wish(as_chat=True), CHAT),
        ({"prompt": "Q", "chosen": "A", "rejected": "B"}, Wish(as_chat=True), PAIR),
    ],
)
def test_what_the_user_asks_for_is_honoured_and_is_on_offer_in_the_app(row, wish, examples):
    shape = choose_shape([row], wish)
    assert examples_of(row, shape).examples == examples
    assert shape in possible_shapes([row])


@pytest.mark.parametrize(
    ("rows", "wish", "words"),
    [
        ([{"title": "T", "body": "U"}], Wish(), '"title", "body"; --field'),
        ([{"messages": [Q, A], "chosen": [Q, A], "rejected": [Q, B]}], Wish(), "preference pairs .* or as OpenAI"),
        ([{"messages": [Q, A]}, {"instruction": "Q", "output": "A"}], Wish(), "messages.* or as Alpaca"),
        ([Q, A], Wish(), "one conversation"),
        ([1, 2], Wish(), "neither objects"),
        ([{"text": "T"}], Wish(field="txt"), 'no "txt". They have "text"'),
        ([{"text": "T"}], Wish(Layout.ALPACA), "not in the layout alpaca"),
        ([{"text": "T"}], Wish(Layout.ALPACA, "text"), "--field gives plain text"),
        ([{"text": "T"}], Wish(as_chat=True), "--as-chat applies to nothing"),
    ],
)
def test_what_is_unclear_is_refused(rows, wish, words):
    with pytest.raises(TokviewError, match=words):
        choose_shape(rows, wish)


def test_a_stray_row_of_another_layout_is_broken():
    stray = {"instruction": "Q", "output": "A"}
    shape = choose_shape([*[{"messages": [Q, A]}] * 3, stray], Wish())
    with pytest.raises(TokviewError, match='no "messages"; it has "instruction", "output"'):
        examples_of(stray, shape)


def test_a_conversation_reaches_the_chat_screen_whole():
    conversation = Conversation([Q, A | {"content": "猫\u2028"}], [{"name": "f"}], {"enable_thinking": False})
    assert read_conversation(conversation.as_text()) == conversation
