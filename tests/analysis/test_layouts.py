"""Which layout a data set's rows are taken to have, and what is made of a row."""

import json

import pytest

from inspector import TokviewError
from inspector.analysis.chat.conversation import Conversation, read_conversation
from inspector.analysis.data.sets.examples import Plain, examples_of
from inspector.analysis.data.sets.layouts import Layout, LayoutOptions, choose_shape, possible_shapes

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
        ({"input": {"messages": [Q]}, "preferred_output": [A], "non_preferred_output": [B]}, "preference", PAIR, []),
        ({"prompt": [Q], "chosen": [Q, A], "rejected": [B]}, "preference", PAIR, []),
        (
            {"chosen": "Q\n\nAssistant: A", "rejected": "Q\n\nAssistant: B"},
            "preference",
            [Plain("Q\n\nAssistant:", " A"), Plain("Q\n\nAssistant:", " B")],
            [],
        ),
        ({"input": "Q", "output": "A"}, "prompt-completion", CHAT, []),
        (
            {"system_prompt": "S", "instruction": "I", "context": "x", "response": "A", "category": "c"},
            "prompt-completion",
            [Conversation([{"role": "system", "content": "S"}, {"role": "user", "content": "I\nx"}, A])],
            ["category"],
        ),
        ({"messages": f"[{Q}\n {A}]"}, "messages", CHAT, []),
        ({"text": " T\r\n", "url": "u"}, "text", [Plain("", " T\r\n")], ["url"]),
        ("T", "text", [Plain("", "T")], []),
    ],
)
def test_a_row(row, layout, examples, left_out):
    shape = choose_shape([row], LayoutOptions())
    assert shape.layout == layout
    found, unused = examples_of(row, shape)
    assert (found, list(unused)) == (examples, left_out)


@pytest.mark.parametrize(
    ("row", "options", "examples"),
    [
        ({"body": "T", "text": "U"}, LayoutOptions(fields=["body"]), [Plain("", "T")]),
        ({"dialog": [Q, A]}, LayoutOptions(fields=["dialog"]), CHAT),
        ({"messages": [Q, A], "text": "T"}, LayoutOptions(Layout.TEXT), [Plain("", "T")]),
        ({"messages": [Q, A], "chosen": [Q, A], "rejected": [Q, B]}, LayoutOptions(Layout.PREFERENCE), PAIR),
        ({"prompt": "Q", "completion": "A"}, LayoutOptions(as_chat=True), CHAT),
        ({"prompt": "Q", "chosen": "A", "rejected": "B"}, LayoutOptions(as_chat=True), PAIR),
    ],
)
def test_what_the_user_asks_for_is_honoured_and_is_on_offer_in_the_app(row, options, examples):
    shape = choose_shape([row], options)
    assert examples_of(row, shape).examples == examples
    assert shape in possible_shapes([row])


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        ([{"title": "T", "body": "U"}], LayoutOptions(), '"title", "body"; --field'),
        (
            [{"messages": [Q, A], "chosen": [Q, A], "rejected": [Q, B]}],
            LayoutOptions(),
            "preference pairs .* or as OpenAI",
        ),
        ([{"messages": [Q, A]}, {"instruction": "Q", "output": "A"}], LayoutOptions(), "messages.* or as Alpaca"),
        ([Q, A], LayoutOptions(), "one conversation"),
        ([1, 2], LayoutOptions(), "neither objects"),
        ([{"text": "T"}], LayoutOptions(fields=["txt"]), 'no "txt". They have "text"'),
        ([{"text": "T"}], LayoutOptions(Layout.ALPACA), "not in the layout alpaca"),
        ([{"text": "T"}], LayoutOptions(Layout.ALPACA, ["text"]), "--field gives plain text"),
        ([{"text": "T"}], LayoutOptions(as_chat=True), "--as-chat applies to nothing"),
    ],
)
def test_what_is_unclear_is_refused(rows, options, words):
    with pytest.raises(TokviewError, match=words):
        choose_shape(rows, options)


def test_a_stray_row_of_another_layout_is_broken():
    stray = {"instruction": "Q", "output": "A"}
    shape = choose_shape([*[{"messages": [Q, A]}] * 3, stray], LayoutOptions())
    with pytest.raises(TokviewError, match='no "messages"; it has "instruction", "output"'):
        examples_of(stray, shape)


def test_a_conversation_reaches_the_chat_screen_whole():
    conversation = Conversation([Q, A | {"content": "猫\u2028"}], [{"name": "f"}], {"enable_thinking": False})
    assert read_conversation(conversation.as_text()) == conversation


def test_several_fields_are_joined_or_become_a_question_and_its_reply():
    row = {"Title": "T", "Body": "U", "Reply": "A"}
    joined = choose_shape([row], LayoutOptions(fields=["Title", "Body"]))
    assert examples_of(row, joined) == ([Plain("", "T\nU")], {"Reply": "A"})
    chat = choose_shape([row], LayoutOptions(fields=list(row), as_chat=True))
    assert examples_of(row, chat).examples == [Conversation([{"role": "user", "content": "T\nU"}, A])]
