import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector import TokviewError
from inspector.analysis.chat.conversation import choose_row, read_conversation
from inspector.analysis.chat.forms import in_other_form
from inspector.analysis.chat.transcript import as_transcript, read_transcript

MESSAGES = [{"role": "user", "content": "It's\né\u2028"}, {"role": "assistant", "content": " Yes"}]
SHAREGPT = [{"from": "human", "value": "It's\né\u2028"}, {"from": "gpt", "value": " Yes"}]
LAYOUTS = {
    "a list": json.dumps(MESSAGES, indent=1),
    "a Markdown block": f"```json\n{json.dumps(MESSAGES)}\n```\n",
    "one row": json.dumps({"messages": MESSAGES}) + "\n",
    "a message to a line": "\r\n".join(json.dumps(message, ensure_ascii=False) for message in MESSAGES),
    "ShareGPT": json.dumps([{"conversations": SHAREGPT}]),
    "Alpaca": json.dumps({"instruction": "It's", "input": "é\u2028", "output": " Yes"}),
    "prompt and completion": json.dumps({"prompt": MESSAGES[:1], "completion": MESSAGES[1:]}),
    "a repr": repr({"messages": MESSAGES, "tools": None}),
    "an assignment": f"messages = {MESSAGES}\n",
    "a transcript": "@user\nIt's\né\u2028\n\n@assistant\n Yes\n",
    "a transcript from Windows, without gaps": "@user\r\nIt's\r\né\u2028\r\n@assistant\r\n Yes",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_messages(layout):
    chosen = choose_row(LAYOUTS[layout])
    assert chosen.conversation.messages == MESSAGES and chosen.left_out == []


def test_sharegpt_has_a_system_prompt_tools_and_calls():
    call = {"name": "add", "arguments": {"a": 1}}
    turns = [{"from": "function_call", "value": json.dumps(call)}, {"from": "observation", "value": "1"}]
    conversation = read_conversation(json.dumps({"conversations": turns, "system": "S", "tools": '[{"name": "add"}]'}))
    assert conversation.tools == [{"name": "add"}]
    assert conversation.messages == [
        {"role": "system", "content": "S"},
        {"role": "assistant", "content": "", "tool_calls": [{"type": "function", "function": call}]},
        {"role": "tool", "content": "1"},
    ]


def test_other_rows_and_keys_are_named_as_left_out():
    rows = [{"messages": MESSAGES[:1]}, {"messages": MESSAGES, "id": 7}]
    for text in (json.dumps(rows), "\n\n".join(map(json.dumps, rows))):
        chosen = choose_row(text, 2)
        assert chosen.conversation.messages == MESSAGES
        assert chosen.left_out == ["these keys are left out: id", "only row 2 of 2 is used"]
        with pytest.raises(TokviewError, match="no row 3"):
            choose_row(text, 3)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" \n", "no messages"),
        ("[]", "expected a list"),
        ('{"role": "user", "content": "Hi"}\n{"role": ', "line 2: its JSON is broken"),
        ('{"text": "a"}\n{"text": "b"}', "row 1: expected a list"),
        ('[{"content": "a"}]', 'message 1 needs a "role"'),
        (r'[{"role": "user", "content": "a\/b"},]', "JSON is broken"),
        (r"[{'role': 'user', 'content': '\ud83d'}]", "JSON is broken"),
        ("[{'role': 'user', 'content': {1}}]", "JSON is broken"),
        ("@user Hi", "a role alone"),
        ('@user\nHi\n@tool {"a"', "line 3"),
        ('@user {"content": "a"}\nb', "both"),
    ],
)
def test_a_refusal_names_its_cause(text, words):
    with pytest.raises(TokviewError, match=words):
        read_conversation(text)


TEXTS = st.lists(st.sampled_from(["@user", "@", "\\", "\n", "\r", " ", "{", "}", "é", "\u2028"])).map("".join)
CONTENTS = st.none() | TEXTS | st.lists(st.fixed_dictionaries({"type": st.just("text"), "text": TEXTS}), max_size=2)
ROLES = st.sampled_from(["user", "assistant", "tool"])
CALLS = st.lists(st.dictionaries(TEXTS, TEXTS, max_size=1), max_size=1)
ANY_MESSAGE = st.fixed_dictionaries({"role": ROLES, "content": CONTENTS}, optional={"tool_calls": CALLS})
CALL_ALONE = st.fixed_dictionaries({"role": ROLES, "tool_calls": CALLS})
LISTS = st.lists(ANY_MESSAGE | CALL_ALONE, min_size=1, max_size=4)


@given(LISTS | st.fixed_dictionaries({"messages": LISTS, "tools": CALLS}))
def test_a_transcript_loses_nothing(document):
    assert read_transcript(as_transcript(document)) == document


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ([{"role": "two words", "content": "a"}], "message 1 would change"),
        ([{"role": "user"}], "message 1 would change"),
        (SHAREGPT, 'no "role"'),
        ([MESSAGES, MESSAGES], "one conversation"),
    ],
)
def test_what_a_transcript_cannot_hold_is_refused(document, words):
    with pytest.raises(TokviewError, match=words):
        in_other_form(json.dumps(document))


def test_a_broken_line_costs_only_its_own_row():
    sound = '{"messages": [{"role": "user", "content": "Hi"}]}'
    text = f'{sound}\n{{"messages": [\n{sound}'
    assert "another row is broken, at line 2" in choose_row(text, 3).left_out[-1]
    with pytest.raises(TokviewError, match="line 2: its JSON is broken"):
        choose_row(text, 2)
