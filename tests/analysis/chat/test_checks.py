import json

import pytest
from msgspec.structs import replace

import inspector
from inspector import TokviewError
from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.chat.review import ChatOptions, ChatTemplate, PendingReview
from inspector.analysis.vocab.audit.store import file_name
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.gguf.metadata import read_metadata
from inspector.formats.gguf.reader import read_gguf
from tests.analysis.chat.cases import (
    ANSWERED,
    ASKED,
    CONVERSATIONS,
    SYSTEM,
    TURNS,
    calling,
    in_parts,
    reviewed,
    said,
    tokenizer_for,
    trained_texts,
)
from tests.support import llama_cpp, sources
from tests.support.sources import load
from tests.support.trl_templates import trl_templates


def chatml(reply="{{ m.content }}<|im_end|>"):
    return (
        "{% for m in messages %}<|im_start|>{{ m.role }}\n"
        "{% if m.role == 'assistant' %}" + reply + "{% else %}{{ m.content }}<|im_end|>{% endif %}{{ '\\n' }}"
        "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
    )


def real(name):
    return trl_templates()[name]


def with_roles(tokenizer, **roles):
    return Tokenizer(replace(tokenizer.spec, roles=roles), "base")


def kinds(review):
    return [problem.kind for problem in review.problems]


@pytest.mark.parametrize(
    ("template", "conversation", "kind", "words"),
    [
        ("qwen2_5", [said("developer", "Be brief."), ASKED], "dropped content", '"content" of message 1 (developer)'),
        ("qwen3", in_parts([ASKED]), "dropped content", '"content" of message 1 (user)'),
        ("llama3", in_parts([ASKED]), "mangled content", "message 1 (user) is printed as a Python list"),
        ("smollm2", calling({})._replace(tools=None), "dropped content", '"tool_calls" of message 2'),
        ("smollm2", calling({})._replace(messages=[ASKED]), "dropped content", '"tools"'),
        ("llama3", [{"role": "user", "text": "Hi"}], "dropped content", '"text" of message 1 (user): “Hi”'),
        ("qwen3", [ASKED, said("assistant", 42)], "dropped content", '"content" of message 2 (assistant): “42”'),
        ("gemma3", [said("user", [{"type": "text", "content": "Hi"}])], "dropped content", '"content" of message 1'),
        ("qwen3", [ASKED, ANSWERED | {"function_call": {"name": "f"}}], "dropped content", '"function_call"'),
        ("gemma3", [ASKED, ANSWERED | {"tool_calls": '[{"name": "f"}]'}], "dropped content", '"tool_calls"'),
        ("qwen2_5", calling('{"city": "Bern"}'), "arguments encoded twice", "call 1 in message 2"),
        ("qwen3", calling(json.dumps('{"city": "Bern"}')), "arguments encoded twice", "JSON inside a JSON string"),
        ("smollm2", [ASKED, said("assistant", " ")], "empty reply", "message 2"),
        ("llama3", [ASKED, said("assistant", None)], "empty reply", "message 2"),
        ("smollm2", [ASKED, said("asistant", "Yes.")], "unknown role", "did you mean “assistant”"),
        ("smollm2", [said("human", "Hi")], "unknown role", "did you mean “user”"),
    ],
)
def test_a_fault_in_the_messages_raises_one_flag(template, conversation, kind, words):
    [problem] = reviewed(real(template), conversation).problems
    assert problem.kind == kind
    assert words in problem.detail


@pytest.mark.parametrize("field", ["loss_mask", "train"])
def test_a_field_that_masks_a_message_is_named_as_left_out(field):
    review = reviewed(chatml(), [ASKED, ANSWERED | {field: 0}])
    assert not review.problems
    assert any(f'The "{field}" of message 2 is left out' in note for note in review.notes)


def test_an_empty_question_gets_a_note():
    assert "There is no text in message 1 (user)." in reviewed(chatml(), [said("user", " ")]).notes


@pytest.mark.slow
def test_gemmas_html_tags_are_not_control_tokens():
    struck_out = [said("user", "<s>old</s>")]
    assert kinds(reviewed(real("gemma3"), struck_out, load(sources.npm_copy("gemma3")))) == []
    assert kinds(reviewed("{{ messages[0].content }}", struck_out, load("tekken"))) == ["control token in content"] * 2


def test_a_dropped_message_is_seen_though_its_words_are_elsewhere():
    assert kinds(reviewed(real("qwen2_5"), [said("developer", "user"), ASKED])) == ["dropped content"]


@pytest.mark.parametrize("reply", ["{{ m.content }}", "{{ m.content }} END"])
def test_a_reply_needs_an_end_token(reply):
    review = reviewed(chatml(reply), TURNS)
    assert kinds(review) == ["no end token", "no end token"]
    assert not any("<|im_start|>" in text for text in trained_texts(review))


def test_an_undefined_eos_token():
    source = chatml("{{ m.content }}{{ eos_token }}")
    assert kinds(reviewed(source, TURNS)) == []
    assert kinds(reviewed(source, [ASKED, ANSWERED], with_roles(tokenizer_for(source)))) == [
        "no end token",
        "undefined eos_token",
    ]


def test_the_limit():
    size = len(reviewed(chatml(), TURNS).tokens)
    assert "too long" not in reviewed(chatml(), TURNS).checked
    assert kinds(reviewed(chatml(), TURNS, limit=size)) == []
    [problem] = reviewed(chatml(), TURNS, tokenizer_for(chatml(), context_length=size - 3)).problems
    assert problem.kind == "too long"
    assert "loses 2 of" in problem.detail


@pytest.mark.parametrize(
    ("model_config", "model_max_length", "expected"),
    [
        ({"max_position_embeddings": 8}, 64, 8),
        ({"text_config": {"max_position_embeddings": 9}}, 64, 9),
        ({}, 64, 64),
        ({"max_position_embeddings": "many"}, 10**30, None),
    ],
)
def test_a_folder_gives_the_limit(tmp_path, model_config, model_max_length, expected):
    (tmp_path / "tokenizer.json").write_bytes(sources.hub_file("gpt2").read_bytes())
    (tmp_path / "tokenizer_config.json").write_text("{}")
    audit_name = file_name(inspector.load(tmp_path).spec)
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"model_max_length": model_max_length}))
    (tmp_path / "config.json").write_text(json.dumps(model_config))
    spec = inspector.load(tmp_path).spec
    assert (spec.context_length or None) == expected
    assert file_name(spec) == audit_name


@pytest.mark.slow
def test_a_gguf_gives_the_limit():
    path = llama_cpp.write_gguf(llama_cpp.keys_of_sentencepiece(sources.packaged("mistral-v1"), "llama"))
    metadata = read_metadata(path.read_bytes()) | {"general.architecture": "llama", "llama.context_length": 77}
    assert read_gguf(metadata, None).spec.context_length == 77


@pytest.mark.parametrize(
    ("template", "conversation", "words"),
    [
        ("smollm2", [ASKED, *in_parts(TURNS[1:])], r'message 2 \(assistant\), whose "content" is a list of parts'),
        ("smollm2", [ASKED, said("assistant", None)], r'message 2 \(assistant\), whose "content" is missing or null'),
        ("gemma", [SYSTEM, ASKED], r'message 1 \(system\), at its "role": System role not supported'),
        ("gemma", [ASKED, ANSWERED, ASKED, ASKED], r'message 4 \(user\), at its "role"'),
        ("qwen3_coder", calling("{}"), r'message 2 \(assistant\), whose "tool_calls" need their "arguments" as an obj'),
    ],
)
def test_an_error_names_the_message_and_the_field(template, conversation, words):
    with pytest.raises(TokviewError, match=words):
        reviewed(real(template), conversation)


def test_no_message_is_blamed_for_the_templates_own_fault():
    with pytest.raises(TokviewError, match=r"^the chat template failed: 'missing' is undefined"):
        reviewed("{{ missing + 'a' }}", TURNS)


def test_what_lies_between_the_replies():
    review = reviewed(real("qwen3"), CONVERSATIONS["think tags"])
    assert trained_texts(review) == ["Answer 1.<|im_end|>", "<think>\nThought 2.\n</think>\n\nAnswer 2.<|im_end|>"]
    assert review.notes[0].endswith("earlier replies (message 2).")
    turn = [ASKED, said("assistant", "Yes.")]
    assert trained_texts(reviewed(real("qwen3"), turn)) == ["<think>\n\n</think>\n\nYes.<|im_end|>"]
    without_thinking = Conversation(turn, None, {"enable_thinking": False})
    assert trained_texts(reviewed(real("qwen3"), without_thinking)) == ["Yes.<|im_end|>"]
    assert trained_texts(reviewed(chatml(), turn, continue_final_message=True)) == ["Yes."]
    assert reviewed(chatml(), [ASKED]).trained_count == 0


@pytest.mark.parametrize("template", ["gptoss", "gemma4", "llama3_1", "mistral_nemo", "glm4moe"])
def test_an_agents_long_run_is_trained_as_a_short_one_is(template):
    short = calling({"city": "Bern"}, answered=False)
    question, *step = short.messages
    long = short._replace(messages=[question, *step * 20])
    [call] = trained_texts(reviewed(real(template), short))
    review = reviewed(real(template), long)
    assert trained_texts(review) == [call] * 20
    assert kinds(review) == []


def test_a_token_that_holds_some_of_a_question_is_not_trained():
    source = "{% for m in messages %}{{ m.content }}{% endfor %}"
    review = reviewed(source, [said("user", "I say hel"), said("assistant", "lo there")], load("gpt2"))
    assert trained_texts(review) == [" there"]


@pytest.mark.parametrize(
    ("source", "messages", "words"),
    [
        (chatml("{{ m.content | reverse }}<|im_end|>"), TURNS, "changes the messages' text"),
        (chatml(), [ASKED, said("asistant", "Yes.")], "message 2 has an unknown role"),
        ("{{ messages[1].content }}{{ messages[0].content }}", TURNS[:2], "refuses the conversation up to message 1"),
    ],
)
def test_it_says_when_the_trained_tokens_cannot_be_known(source, messages, words):
    review = reviewed(source, messages)
    assert review.trained is review.trained_count is None
    assert words in review.trained_reason
    assert "no end token" not in review.checked


@pytest.mark.parametrize("template", ["mistral", "tinyllama"])
def test_markers_that_are_meant_to_be_text_raise_no_flag(template):
    assert kinds(reviewed(real(template), TURNS, inspector.load(sources.packaged("mistral-v1")))) == []


def test_the_job_gives_what_this_process_does():
    source, conversation = real("qwen3"), CONVERSATIONS["reasoning and tools"]
    pending = PendingReview(tokenizer_for(source), conversation, ChatOptions(ChatTemplate(source)))
    assert pending.result().rendering == reviewed(source, conversation).rendering
