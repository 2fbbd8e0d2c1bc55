import json
import runpy

import pytest
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

from inspector.storage import DATA
from tests.support.command import tokview, tokview_process

SYSTEM = {"role": "system", "content": "Be brief."}
USER = {"role": "user", "content": "What is 47 + 38? 猫\n"}
REPLY = {"role": "assistant", "content": "It is 85."}
FUNCTION = {"name": "add", "description": "Adds é.", "parameters": {"type": "object"}}
CALL = {"id": "abcdefghi", "type": "function", "function": {"name": "add", "arguments": '{"a": 47}'}}
RESULT = {"role": "tool", "content": "85", "tool_call_id": "abcdefghi"}
CHATS = {
    "one question": {"messages": [USER]},
    "turns": {"messages": [SYSTEM, USER, REPLY, USER]},
    # Not at the end of a reply: there mistral-common strips them, and its template does not.
    "spaces": {"messages": [USER | {"content": "  a  "}, REPLY | {"content": " b"}, USER]},
    "two questions": {"messages": [USER, USER]},
    "parts": {"messages": [USER | {"content": [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]}]},
    "tools": {
        "messages": [SYSTEM, USER, {"role": "assistant", "tool_calls": [CALL]}, RESULT],
        "tools": [{"type": "function", "function": FUNCTION}],
    },
}


@pytest.fixture(scope="module", params=["tekken", "mistral-v3"])
def mistral(request):
    is_tekken = request.param == "tekken"
    return request.param, MistralTokenizer.v3(is_tekken=is_tekken, is_mm=is_tekken)


@pytest.mark.slow
@pytest.mark.parametrize("chat", CHATS)
def test_the_bundled_templates_give_the_ids_of_mistral_common(mistral, chat):
    name, reference = mistral
    expected = reference.encode_chat_completion(ChatCompletionRequest.from_openai(**CHATS[chat]))
    result = tokview("chat", "-m", name, json.dumps(CHATS[chat]), "--format", "json")
    assert result.json["ids"] == expected.tokens
    assert "mistral-common" in result.err


def test_the_bundled_templates_are_what_the_script_generates():
    script = runpy.run_path(DATA / "scripts" / "build_templates.py")
    bundled = {path.stem: path.read_text("utf-8") for path in (DATA / "templates").iterdir()}
    assert bundled == {name: script["generated"](name) for name in script["TEMPLATES"]}


QWEN = "Qwen/Qwen3-8B"
HI = '[{"role": "user", "content": "Hi"}]'
CONFIG = {"chat_template": "{{ messages[0].content }}{{ eos_token }}", "eos_token": "<|im_end|>"}


def prompt_of(name, *options):
    return tokview_process("chat", "-m", name, HI, "--format", "text", *options)


@pytest.mark.slow
def test_a_template_is_fetched_for_chat_alone_and_kept(server):
    server.add_repo(QWEN, {"tokenizer_config.json": CONFIG, "tokenizer.json": b"large", "model.safetensors": b"huge"})
    assert tokview_process("encode", "-m", "qwen3", "Hi").status == 0 and not server.requests
    first = prompt_of("qwen3")
    assert first.out == "Hi<|im_end|>" and QWEN in first.err
    assert server.downloaded() == {"tokenizer_config.json"}
    server.requests.clear()
    assert prompt_of("qwen3") == first and not server.requests


@pytest.mark.slow
def test_a_repo_without_a_template_is_asked_once(server):
    server.add_repo(QWEN, {"tokenizer_config.json": {}})
    assert prompt_of("qwen3").is_refusal(QWEN, "no Jinja chat template", "--template chatml")
    server.requests.clear()
    assert prompt_of("qwen3").is_refusal(QWEN) and not server.requests


@pytest.mark.slow
def test_a_gated_repo_is_explained_and_asked_again(server):
    server.routes[f"/api/models/{QWEN}/tree/main"] = 403, {"X-Error-Code": "GatedRepo"}, b""
    assert prompt_of("qwen3").is_refusal("gated", "HF_TOKEN", "--template chatml")
    server.add_repo(QWEN, {"tokenizer_config.json": CONFIG, "chat_template.jinja": b"from the file"})
    assert prompt_of("qwen3").out == "from the file"


@pytest.mark.slow
def test_offline_the_generic_template_is_offered_and_never_assumed(home):
    refused = prompt_of("qwen3")
    assert refused.is_refusal("offline", QWEN, "--template chatml") and "--from" not in refused.err
    generic = prompt_of("qwen3", "--template", "chatml")
    assert generic.out == "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n"
    assert "generic" in generic.err
