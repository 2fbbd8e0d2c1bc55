"""Templates as people write them by hand."""

import json

from tests.support.command import tokview

TEXT = {"type": "text", "text": "What is this?"}


def reviewed(tmp_path, template, messages):
    (tmp_path / "template.jinja").write_text(template)
    options = ["--template", tmp_path / "template.jinja", "--format", "json"]
    return json.loads(tokview("chat", "-m", "smollm2", *options, stdin=json.dumps(messages).encode()).out)


def test_a_header_is_not_trained_where_no_generation_prompt_writes_it(tmp_path):
    template = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    turns = [("user", "Hi"), ("assistant", "Hello"), ("user", "Go on"), ("assistant", "No")]
    review = reviewed(tmp_path, template, [{"role": role, "content": content} for role, content in turns])
    trained = [bytes.fromhex(token["bytes"]) for token in review["tokens"] if token["trained"]]
    assert b"".join(trained) == b"Hello<|im_end|>No<|im_end|>"


def test_an_image_that_is_left_out_beside_a_text_is_flagged(tmp_path):
    template = "{% for part in messages[0].content %}{{ part.text or IMAGE }}{% endfor %}"
    messages = [{"role": "user", "content": [{"type": "image", "url": "cat.png"}, TEXT]}]
    [problem] = reviewed(tmp_path, template.replace("IMAGE", "''"), messages)["problems"]
    assert problem["kind"] == "dropped content" and "cat.png" in problem["detail"]
    assert reviewed(tmp_path, template.replace("IMAGE", "'(image)'"), messages)["problems"] == []
