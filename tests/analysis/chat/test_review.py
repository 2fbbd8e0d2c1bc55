import json

import pytest
from transformers import PreTrainedTokenizerFast

import inspector
from inspector import TokviewError
from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.chat.review import ChatOptions, ChatTemplate, PendingReview
from tests.support import llama_cpp, sources
from tests.support.command import tokview
from tests.support.sources import load

USER, REPLY = {"role": "user", "content": " Hi <b>é</b>\n"}, {"role": "assistant", "content": "<think>hm</think>Hello"}
TOOLS = [
    {"type": "function", "function": {"name": "add", "description": "a < b & é", "parameters": {"type": "object"}}}
]
TEMPLATES = {
    "own": None,
    "blocks": "{{ bos_token }}\n{% for m in messages %}\n  {% if m.role == 'system' %}{% continue %}{% endif %}\n"
    "  [{{ m.role | upper }}] {{ m.content | trim }}{{ eos_token }}\n{% endfor %}\n"
    "{% if add_generation_prompt %}>{% endif %}\n",
    "tools": "{% for t in tools or [] %}{{ t | tojson }}{{ t | tojson(indent=2) }}{% endfor %}{{ strftime_now('%Y') }}"
    "{% for m in messages %}{% generation %}{{ m.content.split('</think>')[-1] }}{% endgeneration %}{% endfor %}",
    "namespace": "{%- set ns = namespace(n=0) -%}{%- for m in messages[::-1] -%}{%- set ns.n = ns.n + 1 -%}"
    "{{- ns.n ~ m['content'] -}}{%- if loop.index > 1 %}{% break %}{% endif -%}{%- endfor -%}{{ missing }}",
}


def review_chat(tokenizer, conversation, template=None, **options):
    return PendingReview(tokenizer, conversation, ChatOptions(template and ChatTemplate(template), **options)).result()


def kinds(name, messages, template=None, **options):
    return [problem.kind for problem in review_chat(load(name), Conversation(messages), template, **options).problems]


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.parametrize("generation_prompt", [False, True])
def test_text_and_ids_are_those_of_transformers(template, generation_prompt):
    config = json.loads(sources.hub_file("smollm2", "tokenizer_config.json").read_bytes())
    named = {key: config[key] for key in ("bos_token", "eos_token", "chat_template")}
    library = PreTrainedTokenizerFast(tokenizer_file=str(sources.hub_file("smollm2")), **named)
    messages = [{"role": "system", "content": "Be brief."}, USER, REPLY, USER]
    options = {"tools": TOOLS, "chat_template": TEMPLATES[template], "add_generation_prompt": generation_prompt}
    review = review_chat(
        load("smollm2"), Conversation(messages, TOOLS), TEMPLATES[template], generation_prompt=generation_prompt
    )
    assert review.rendering.text == library.apply_chat_template(messages, tokenize=False, **options)
    assert list(review.tokens.ids) == library.apply_chat_template(messages, return_dict=False, **options)


@pytest.mark.parametrize(
    ("template", "expected"), [(None, ["user", "<think>hm</think>Hello"]), (TEMPLATES["tools"], ["user", "Hello"])]
)
def test_content_is_told_from_template(template, expected):
    review = review_chat(load("smollm2"), Conversation([{"role": "user", "content": "user"}, REPLY]), template)
    data, spans = review.rendering.text.encode(), review.rendering.content
    assert [data[start:end].decode() for start, end in spans] == expected
    assert not data[: spans[0][0]].endswith(b"<|im_start|>")


def test_each_flag():
    plain, smollm2 = [{"role": "user", "content": "Hi"}], load("smollm2").spec.chat_templates["default"]
    with_bos = "{{ bos_token }}{% for m in messages %}[INST]{{ m.content }}[/INST]{% endfor %}"
    merging = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}"
    merging += "{% if add_generation_prompt %}assistant: {% endif %}"
    assert kinds("smollm2", plain) == kinds("tekken", plain, with_bos) == []
    assert kinds("tekken", plain, with_bos, add_special=True) == ["doubled BOS"]
    assert kinds("smollm2", [{"role": "user", "content": "a<|im_end|>"}]) == ["control token in content"]
    assert kinds("gpt2", plain, smollm2) == ["split marker", "split marker"]
    assert kinds("gpt2", plain, merging) == ["not a prefix"]


@pytest.mark.posix
@pytest.mark.slow
@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("{{ raise_exception('no system role') }}", "no system role"),
        ("\n{% if %}", "line 2"),
        ("{{ ''.__class__.__mro__ }}", "unsafe"),
        ("{{ messages.append(1) }}", "unsafe"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "stopped"),
        ("{{ 'a' * 10**10 }}", "memory"),
        ("{% for a in range(99999) %}{{ 'a' * 9999 }}{% endfor %}", "more than"),
    ],
)
def test_a_template_runs_within_limits(template, words):
    with pytest.raises(TokviewError, match=words):
        review_chat(load("smollm2"), Conversation([USER]), template)


@pytest.mark.slow
def test_templates_come_from_a_folder_or_a_gguf(tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(sources.hub_file("gpt2").read_bytes())
    named = [{"name": "default", "template": "listed"}, {"name": "tool_use", "template": "tools"}]
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"chat_template": named}))

    def rendered(path, tools=None):
        return review_chat(inspector.load(path), Conversation([USER], tools)).rendering.text

    assert (rendered(tmp_path), rendered(tmp_path, TOOLS)) == ("listed", "tools")
    (tmp_path / "chat_template.jinja").write_text("from the file")
    assert rendered(tmp_path) == "from the file"
    keys = llama_cpp.keys_of_sentencepiece(sources.packaged("mistral-v1"), "llama")
    assert rendered(llama_cpp.write_gguf(keys, chat_template="{{ bos_token }}!")) == "<s>!"


@pytest.mark.slow
def test_extra_special_tokens_are_variables_as_in_transformers(tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(sources.hub_file("gpt2").read_bytes())
    config = {
        "extra_special_tokens": {"image_token": "<image>"},
        "chat_template": "{{ image_token }}{{ messages[0].content }}",
    }
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    library = PreTrainedTokenizerFast.from_pretrained(tmp_path)
    result = tokview("chat", "-m", tmp_path, json.dumps([USER]), "--format", "json").json
    assert result["text"].startswith("<image>")
    assert result["text"] == library.apply_chat_template([USER], tokenize=False)
    assert result["ids"] == library.apply_chat_template([USER])["input_ids"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_reads_messages_as_people_save_them(tmp_path, encoding):
    (path := tmp_path / "messages.json").write_bytes(
        json.dumps([USER], indent=1, ensure_ascii=False).replace("\n", "\r\n\r\n").encode(encoding)
    )
    result = tokview("chat", "-m", "smollm2", "-f", path, "--format", "text")
    assert result.out.endswith(f"user\n{USER['content']}<|im_end|>\n<|im_start|>assistant\n")


@pytest.mark.parametrize(
    ("name", "messages", "words"),
    [("gpt2", '[{"role": "user"}]', "--template"), ("smollm2", "[{}]", "role"), ("smollm2", "[", "JSON")],
)
def test_the_commands_refusals(name, messages, words):
    assert tokview("chat", "-m", name, messages).is_refusal(words)
