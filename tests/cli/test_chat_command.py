import json

import pytest

from tests.support.command import tokview

QUESTION = {"role": "user", "content": "What is 47 + 38?"}
CHAT = json.dumps([QUESTION, {"role": "assistant", "content": "It is 85."}])


def test_several_families_give_what_each_gives_alone():
    together = tokview("chat", "-m", "smollm2,tekken", CHAT, "--format", "json").json
    for family in together["families"]:
        alone = tokview("chat", "-m", family["name"], CHAT, "--format", "json").json
        assert alone == family | {"row": 1, "row_count": 1}
    # <s>, [INST], [/INST] and </s>.
    assert [family["name"] for family in together["families"]] == ["smollm2", "tekken"]
    assert together["families"][1]["template_count"] == 4


def test_a_family_without_a_template_does_not_cost_the_others_their_result():
    result = tokview("chat", "-m", "gpt2,smollm2,tekken", CHAT)
    assert result.status == 2 and "gpt2" in result.err and "--template chatml" in result.err
    assert "overhead" in result.out and "Checked for: " in result.out
    assert any("─ smollm2" in line and "─ tekken" in line for line in result.out.splitlines())


def test_the_rows_that_are_left_out_are_named():
    rows = f"{CHAT}\n{json.dumps([QUESTION])}\n".encode()
    result = tokview("chat", "-m", "tekken", "--row", "2", "--format", "text", stdin=rows)
    assert result.out == "<s>[INST]What is 47 + 38?[/INST]"
    assert "only row 2 of 2" in result.err and "--row" in result.err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "-m"),
        (["-m", "smollm2,tekken", "--format", "text"], "only one"),
        (["-m", "smollm2", "--generation-prompt", "--continue-final-message"], "give one"),
        (["-m", "smollm2", "--template", "absent.jinja"], "absent.jinja"),
    ],
)
def test_options_that_cannot_be_honoured_are_refused(options, words):
    assert tokview("chat", CHAT, *options).is_refusal(words)


def test_the_reply_and_its_end_are_trained_and_stand_in_brackets():
    tokens = tokview("chat", "-m", "tekken", CHAT, "--format", "json").json["tokens"]
    trained = [bytes.fromhex(token["bytes"]) for token in tokens if token["trained"]]
    assert b"".join(trained) == b"It is 85.</s>"
    shown = tokview("chat", "-m", "tekken", CHAT).out
    assert f"{len(trained)} of {len(tokens)} trained" in shown
    assert "[/INST]⟦It·is·85.◆</s>⟧" in shown.replace("│", "")


def test_the_final_message_can_be_left_open():
    result = tokview("chat", "-m", "tekken", CHAT, "--continue-final-message", "--format", "text")
    assert result.out == "<s>[INST]What is 47 + 38?[/INST]It is 85."


def test_a_conversation_over_the_limit_fails_the_check():
    count = tokview("chat", "-m", "tekken", CHAT, "--format", "json").json["count"]
    assert tokview("chat", "-m", "tekken", CHAT, "--limit", count).status == 0
    assert tokview("chat", "-m", "tekken", CHAT, "--limit", count - 1).status == 1
