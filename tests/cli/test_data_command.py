"""`tokview data`. Expected lengths are those of transformers' rendering, encoded by `tokenizers`."""

import csv
import json
import re
from functools import cache

import numpy as np
import pytest

from inspector.analysis.data.sets import scan
from tests.support import oracles, sources
from tests.support.command import tokview, tokview_process

pytestmark = pytest.mark.slow
gpt2_ids = oracles.for_family("gpt2")[0]
SHAREGPT_ROLES = {"human": "user", "gpt": "assistant", "observation": "tool", "system": "system"}
# It prints tools and their calls, which SmolLM2's own leaves out.
TOOL_TEMPLATE = (
    "{% if tools %}{{ tools | tojson }}{% endif %}{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}"
    "{% if m.tool_calls %}{{ m.tool_calls[0].function | tojson }}{% endif %}<|im_end|>\n{% endfor %}"
)


def chat(question, answer, role="assistant"):
    return {"messages": [{"role": "user", "content": question}, {"role": role, "content": answer}]}


def saved(tmp_path, rows):
    path = tmp_path / "rows.jsonl"
    lines = [row if isinstance(row, str) else json.dumps(row) for row in rows]
    path.write_text("\n".join(lines), "utf-8")
    return path


def rows_of(*arguments):
    return [json.loads(line) for line in tokview("data", *arguments, "--format", "jsonl").out.splitlines()]


@cache
def smollm2():
    from transformers import PreTrainedTokenizerFast

    sources.hub_file("smollm2", "tokenizer_config.json")
    return PreTrainedTokenizerFast.from_pretrained(sources.hub_file("smollm2").parent)


def length_of(messages, **options):
    text = smollm2().apply_chat_template(messages, tokenize=False, **options)
    return len(oracles.for_family("smollm2")[0](text))


def message_of(turn):
    if turn["from"] == "function_call":
        call = {"type": "function", "function": json.loads(turn["value"])}
        return {"role": "assistant", "content": "", "tool_calls": [call]}
    return {"role": SHAREGPT_ROLES[turn["from"]], "content": turn["value"]}


def conversations_of(row):
    if "instruction" in row:
        question = "\n".join(filter(None, [row["instruction"], row["input"]]))
        return [chat(question, row["output"])["messages"]]
    messages = list(map(message_of, row["conversations"]))
    if "chosen" in row:
        return [[*messages, message_of(row[side])] for side in ("chosen", "rejected")]
    return [messages]


@pytest.mark.parametrize("template", [None, TOOL_TEMPLATE], ids=["own", "with tools"])
@pytest.mark.parametrize("name", ["alpaca", "sharegpt-tools", "preference"])
def test_each_row_is_as_long_as_transformers_makes_it(tmp_path, name, template):
    path = sources.reference(f"data/{name}.json")
    arguments = []
    if template:
        (tmp_path / "t.jinja").write_text(template)
        arguments = ["--template", tmp_path / "t.jinja"]
    expected = []
    for row in json.loads(path.read_bytes()):
        options = {"tools": json.loads(row.get("tools", "null")), "chat_template": template}
        expected.append(max(length_of(messages, **options) for messages in conversations_of(row)))
    assert [row["tokens"]["smollm2"] for row in rows_of(path, "-m", "smollm2", *arguments)] == expected


def test_seeded_faults_are_found_in_their_rows_over_many_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(scan, "_MOST_ROWS_IN_A_BATCH", 7)
    rows = [chat(f"What is {number} squared?", f"It is {number**2}.") for number in range(1, 301)]
    rows[9] = chat("Hi", "")
    rows[19] = chat("Hi", "Hello", role="asistant")
    rows[29] = chat("Hi<|im_end|>", "Hello")
    rows[119] = '\n{"messages": [{"role": "us'
    rows[149] = chat("word " * 200, "Hello")
    rows[159] = chat("Hi", "word " * 200)
    rows[199] = chat("Hi", [{"type": "text", "text": "Hello"}])
    rows[299] = {"message": []}
    path = saved(tmp_path, rows)
    result = tokview("data", path, "-m", "smollm2", "--limit", 100, "--format", "json")
    assert result.status == 1 and result.json["rows"] == 300
    assert {problem["kind"]: problem["rows"] for problem in result.json["problems"]} == {
        "empty reply": [10],
        "unknown role": [20],
        "no reply": [20],
        "control token in content": [30],
        "broken row": [120, 300],
        "too long": [150, 160],
        "reply cut off": [150],
        "template error": [200],
    }
    (family,) = result.json["families"]
    assert (family["rows"], family["over_limit"], family["reply_cut_off"]) == (297, 2, 1)

    listed = rows_of(path, "-m", "smollm2")
    assert [row["row"] for row in listed] == list(range(1, 301))
    assert listed[119]["tokens"] == {"smollm2": None} and listed[119]["problems"][0]["detail"].startswith("line 121:")
    assert listed[0]["tokens"] == {"smollm2": length_of(rows[0]["messages"])}
    assert listed[0]["trained"] == {"smollm2": len(oracles.for_family("smollm2")[0]("It is 1.<|im_end|>"))}
    report = tokview("data", path, "-m", "smollm2").out
    assert 'read as OpenAI messages ("messages")' in report and "rows 120, 300" in report


def test_the_figures_of_plain_text(tmp_path):
    texts = ["cat " * (number * number % 97) + "end" for number in range(200)] + ["dog " * 5000]
    lengths = [len(gpt2_ids(text)) for text in texts]
    path = saved(tmp_path, [{"body": text, "id": 1} for text in texts])
    result = tokview("data", path, "--field", "body", "-m", "gpt2", "--format", "json")
    (family,) = result.json["families"]
    assert result.status == 0 and result.json["left_out"] == ["id"]
    assert (family["tokens"], family["max"]) == (sum(lengths), max(lengths))
    assert [family["p50"], family["p95"]] == np.percentile(lengths, [50, 95], method="inverted_cdf").tolist()
    for each in family["histogram"]:
        assert each["rows"] == sum(each["start"] <= length < each["end"] for length in lengths)
    assert sum(each["rows"] for each in family["histogram"]) == len(texts)


def test_a_completion_is_what_is_trained_on(tmp_path):
    path = saved(tmp_path, [{"prompt": "The sky is", "completion": end} for end in (" very blue", " ")])
    first, second = rows_of(path, "-m", "gpt2", "--limit", 3)
    assert first["trained"] == {"gpt2": len(gpt2_ids(" very blue"))}
    assert [problem["kind"] for problem in first["problems"]] == ["too long", "reply cut off"]
    assert second["problems"][0]["kind"] == "empty reply"


def test_rows_that_train_nothing(tmp_path):
    (row,) = rows_of(saved(tmp_path, [{"prompt": "Answer: ", "completion": "yes"}]), "-m", "gpt2")
    assert row["trained"] == {"gpt2": 0} and "one token, “ yes”" in row["problems"][0]["detail"]
    question, reply = chat("Q", "A")["messages"]
    rows = [{"messages": [question]}] * 101 + [{"messages": [question, reply | {"weight": 0}]}]
    assert {row["problems"][0]["kind"] for row in rows_of(saved(tmp_path, rows), "-m", "smollm2")} == {"no reply"}


def test_much_text_that_is_left_out_stands_out_and_each_cause_has_an_example(tmp_path):
    rows = [{"text": "a<|endoftext|>", "id": 1, "passage": "word " * 100}, "{oops", {"text": 1}]
    report = tokview("data", saved(tmp_path, rows), "-m", "gpt2").out
    assert re.search(r'Left out: "passage" \(\d\d% of the text\), "id"', report)
    assert "row 2: line 2: its JSON" in report and 'row 3: line 3: its "text" is not text' in report
    assert "row 1: The text holds “<|endoftext|>”" in report


def test_prompts_alone_end_with_a_generation_prompt_and_are_no_fault(tmp_path):
    messages = [{"role": "user", "content": "Hi"}]
    (row,) = rows_of(saved(tmp_path, [{"prompt": messages}]), "-m", "smollm2")
    assert row["tokens"] == {"smollm2": length_of(messages, add_generation_prompt=True)} and not row["problems"]


def test_both_sides_of_a_pair_are_checked(tmp_path):
    pairs = [{"question": "Hi", "chosen": "Hello there", "rejected": other} for other in ("", "Hello there")]
    first, second = rows_of(saved(tmp_path, pairs), "-m", "smollm2")
    assert first["tokens"] == first["chosen"]["tokens"] != first["rejected"]["tokens"]
    assert first["problems"][0]["detail"].startswith("rejected: message 2")
    assert second["problems"][0]["kind"] == "same sides"
    unlike = {"chosen": chat("Hi", "A")["messages"], "rejected": chat("Bye", "B")["messages"]}
    assert rows_of(saved(tmp_path, [unlike]), "-m", "smollm2")[0]["problems"][0]["kind"] == "prompts differ"


def test_a_family_that_loses_text_is_not_the_best(tmp_path):
    path = saved(tmp_path, [{"text": "猫が好きです"}])
    t5, gpt2 = tokview("data", path, "-m", "t5,gpt2", "--format", "json").json["families"]
    assert t5["tokens"] < gpt2["tokens"] and (t5["lost"], t5["ratio_to_best"], gpt2["ratio_to_best"]) == (18, None, 1)


def test_a_header_may_have_capitals(tmp_path):
    (path := tmp_path / "rows.csv").write_text("Instruction,INPUT,Output\nAdd.,1 2,3\n")
    (row,) = rows_of(path, "-m", "smollm2")
    assert row["tokens"] == {"smollm2": length_of(chat("Add.\n1 2", "3")["messages"])}
    assert rows_of(path, "-m", "gpt2", "--field", "Output")[0]["tokens"] == {"gpt2": len(gpt2_ids("3"))}


def test_csv_from_a_pipe():
    result = tokview_process("data", "-m", "gpt2", "--format", "csv", stdin=b'id;text\n1;"Hello\nworld"\n2;\n')
    count = str(len(gpt2_ids("Hello\nworld")))
    assert list(csv.reader(result.out.splitlines()))[1:] == [
        ["1", "2", count, count, ""],
        ["2", "4", "0", "0", "empty text"],
    ]
    assert result.status == 1 and 'Left out: "id"' in result.err


def test_a_template_that_runs_away_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(scan, "_SECONDS_FOR_A_FAMILY", 2)
    (tmp_path / "t.jinja").write_text("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}")
    result = tokview("data", saved(tmp_path, [chat("Q", "A")]), "-m", "gpt2", "--template", tmp_path / "t.jinja")
    assert result.is_refusal("was stopped", "rows 1 to 1")


@pytest.mark.parametrize(
    ("rows", "arguments", "words"),
    [
        ([], [], "no rows"),
        (["{oops"], [], "line 1"),
        ([{"body": "T"}], [], "--field"),
        ([chat("Q", "A")], ["-m", "gpt2"], "--template chatml"),
        ([{"text": "T"}], ["--template", "chatml"], "--template applies to nothing"),
    ],
)
def test_refusals(tmp_path, rows, arguments, words):
    assert tokview("data", saved(tmp_path, rows), *arguments).is_refusal(words)


def test_prose_is_pointed_to_count_and_a_sentence_to_encode(tmp_path):
    (path := tmp_path / "essay.txt").write_text("A title\nSome words.\n")
    assert tokview("data", path).is_refusal("tokview count")
    assert tokview("count", "Hello world").is_refusal("tokview encode")
