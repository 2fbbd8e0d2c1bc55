"""What engines and trainers really print."""

import json

import numpy as np
import pytest

from inspector import TokviewError
from inspector import load as load_path
from inspector.analysis.decode.paste import read_paste
from inspector.analysis.vocab.audit.store import file_name
from inspector.formats.gguf.reader import read_gguf
from tests.support import oracles
from tests.support.command import tokview
from tests.support.sources import load

BATCH = "{'input_ids': [[17250, 50256, 50256]], 'attention_mask': [[1, 1, 0]], 'labels': [[17250, -100, -100]]}"
AXOLOTL = "[2027-01-02 10:15:00,123] [INFO] [axolotl.check_example_labels:45] [PID:7] [RANK:0] "
HI = '{"token":"Hi","logprob":-0.1,"bytes":[72,105],"top_logprobs":[{"token":"Yo","logprob":-2,"bytes":[89,111]}]}'
THERE = '{"token":" there","logprob":-1e-05,"bytes":null}'


def reference_ids(text, family="gpt2"):
    return oracles.for_family(family)[0](text, "parse", False)


def decoded(pasted, family="gpt2", *options):
    return tokview("decode", "-m", family, "--format", "json", *options, stdin=pasted.encode()).json


def problems(pasted, family="gpt2"):
    return [problem["kind"] for problem in decoded(pasted, family)["sequences"][0]["problems"]]


@pytest.mark.parametrize(
    "pasted",
    [
        " 17250 -> 'Hi'\n   612 -> ' there'\nTotal number of tokens: 2\n",
        'kv 13: tokenizer.ggml.tokens arr[str,9] = ["!", "#", ...\nmain: prompt: \'Hi there\'\r\n'
        "0.01.2 I  17250 -> 'Hi'\r\n0.01.3 I    612 -> ' there'\r\n",
        "tokens: [ 'Hi':17250, ' there':612 ]",
        "slot update_slots: id  0 | task 0 | prompt token   0:  17250 'Hi'\nslot | prompt token   1:    612 ' there'",
        '{"tokens":[{"id":17250,"piece":"Hi"},{"id":612,"piece":[32,116,104,101,114,101]}]}',
        '{"content":"[1, 2]","tokens":[17250,612],"generation_settings":{"samplers":["top_k"],"preserved":[]}}',
        '{"completion_probabilities":[{"id":17250,"token":"Hi","logprob":0},{"id":612,"token":" there"}]}',
        "INFO 08-27 16:00:20 logger.py:36] Received request a-1: prompt: 'it\\'s [1, 2, 3]', params: SamplingParams("
        "n=1, stop=['x'], stop_token_ids=[50256, 198, 1]), prompt_token_ids: [17250, 612], lora_request: None.",
        "stop token ids: [1, 2, 3], prompt token ids: [17250, 612].",
        "CompletionOutput(index=0, token_ids=(17250, 612), logprobs=[{17250: Logprob(logprob=-0.1, rank=1)}])",
        "SequenceData(prompt_token_ids=array('l', [17250, 612]), output_token_ids=())",
        f"{AXOLOTL}Hi(-100, 17250)  there(612, 612)",
        f"{AXOLOTL}\x1b[31mHi\x1b[0m\x1b[97m(-100, 1, 17250)\x1b[0m \x1b[32m there\x1b[0m\x1b[97m(612, 1, 612)\x1b[0m",
        f'{{"id":"c-1","choices":[{{"index":0,"logprobs":{{"content":[{HI},{THERE}]}}}}]}}',
        f"{HI}\n{THERE}",
        f'data: {{"logprobs":{{"content":[{HI}]}}}}\n\ndata: {{"logprobs":{{"content":[{THERE}]}}}}\n\ndata: [DONE]',
        '{"logprobs":{"tokens":["Hi"," there"],"token_logprobs":[null,-1.5],"text_offset":[0,2]}}',
        '{"tokens":["token_id:17250","token_id:612"]}',
        "[ChatCompletionTokenLogprob(token='Hi', bytes=[72, 105], logprob=-0.1, top_logprobs=[]), "
        "ChatCompletionTokenLogprob(token=' there', bytes=None, logprob=-0.2, top_logprobs=[])]",
        "['Hi', 'Ġthere']",
        "[{17250: Logprob(logprob=-1, decoded_token='Hi'), 5: Logprob(rank=1)}, {612: Logprob(decoded_token=None)}]",
        '{"output_token_logprobs":[[0,17250,"Hi"],[-0.2,612,null]],"output_top_logprobs":[[[-0.1,5,"&"]]]}',
        "[(17250, 'Hi'), (612, ' there')]",
        "[('Hi', 17250), ('Ġthere', 612)]",
        " 17250 'Hi'\n   612 ' there'",
        '{"input_ids": ["17250", "612"]}',
        '{"input_ids": [17250.0, 612.0], "attention_mask": [1., 1.]}',
        '{"input_ids": {"0": [17250, 612]}}',
        '["Hi", "\\u0120there"]',
        "[b'Hi', b' there']",
        "{'input_ids': <tf.Tensor: shape=(1, 2), dtype=int32, numpy=\narray([[17250,   612]], dtype=int32)>}",
        "batch['input_ids'][0]: tensor([17250, 612])\nbatch['position_ids'][0]: tensor([0, 1])",
        "input_ids tensor([17250, 612])\nattention_mask tensor([True, True])",
        "input_ids: 17250 612\nlabels: -100 612",
        '{"level": "info", "message": "ids [17250, 612]"}',
        "[tensor(17250, device='cuda:0'), tensor(612, device='cuda:0')]",
        "Token 0: 17250\nToken 1: 612\n",
        "token[0] = 17250\ntoken[1] = 612",
        "10:15:00 INFO token[99] = 17250\r\n10:15:01 INFO token[100] = 612\r\n",
        "Token #1: id=17250 ('Hi')\nToken #2: id=612 (' there')",
        "input_ids[0]=tensor(17250), labels[0]=-100, input_ids[1]=tensor(612), labels[1]=612",
        "0: 17250\n1: 612",
        "[0] 17250\n[1] 612\n",
        "(17250, 612)",
        ">>> tuple(ids)\n(17250, 612)",
        "10:15:00 INFO generated (17250, 612) in 3 ms",
        "It's what I get: [17250, 612] and that's all",
    ],
)
def test_what_engines_print(pasted):
    (row,) = decoded(pasted)["sequences"]
    assert (row["ids"], row["problems"]) == (reference_ids("Hi there"), [])


@pytest.mark.parametrize(
    "pasted",
    [
        '{"input_ids":[15496,995]}\n{"input_ids":[318]}',
        "[tensor([15496, 995]), tensor([318])]",
        "[array([15496,   995]), array([318])]",
        "[15496, 995]\n[318]\n",
        "[15496, 995], [318], ",
        "row 1: [15496, 995]\nrow 2: [318]",
        "got [15496, 995] then [318] at last",
        "(15496, 995)\n(318,)",
        "[(15496, 995), (318,)]",
        "((15496, 995), (318,))",
        "Token 0: 15496\nToken 1: 995\nToken 0: 318",
        "ids[0]: 15496 995\nids[1]: 318",
        "[['Hello', 'Ġworld'], ['Ġis']]",
        "[RequestOutput(request_id=0, prompt='Hello world', prompt_token_ids=[15496, 995], prompt_logprobs=None, "
        "outputs=[CompletionOutput(index=0, text=' is', token_ids=[318], finish_reason=length)], finished=True)]",
        f"{AXOLOTL}Hello(-100, 15496)  world(995, 995)\n{AXOLOTL}\n\n\n{AXOLOTL} is(318, 318)",
        "15496 -> 'Hello'\n995 -> ' world'\nmain: number of tokens in prompt = 1\n318 -> ' is'",
    ],
)
def test_every_row_is_read(pasted):
    rows = read_paste(pasted, load("gpt2")).rows
    assert [row.ids for row in rows] == [reference_ids("Hello world"), reference_ids(" is")]


@pytest.mark.parametrize(
    ("pasted", "family", "text"),
    [
        ('{"token":"Hi","logprob":-0.1,"bytes":[72,105]}', "gpt2", "Hi"),
        ("6 -> '''\n198 -> '\n'\n58 -> '['", "gpt2", "'\n["),
        ("['Ġcaf', 'Ã©']", "gpt2", " café"),
        ("['c', 'af', 'é']", "gpt2", "café"),
        ("['▁Hi', '<0x0A>', '</s>']", "mistral-v3", "Hi\n</s>"),
        ("['[CLS]', 'token', '##izer']", "bert", "[CLS] tokenizer"),
    ],
)
def test_pieces_that_need_care(pasted, family, text):
    (row,) = decoded(pasted, family)["sequences"]
    assert (row["text"], row["problems"]) == (text, [])


def test_the_list_that_was_taken_is_named():
    pasted = "stop_token_ids=[50256, 198], prompt_token_ids: [17250]"
    assert tokview("decode", "-m", "gpt2", pasted).out == "Read prompt_token_ids. Left out: stop_token_ids.\nHi\n"
    as_text = tokview("decode", "-m", "gpt2", pasted, "--format", "text")
    assert as_text.out == "Hi" and "Read prompt_token_ids" in as_text.err


def test_an_unclear_paste_is_refused_until_a_list_is_chosen():
    pasted = "chosen_ids=[17250] rejected_ids=[15496]"
    assert tokview("decode", "-m", "gpt2", pasted).is_refusal("chosen_ids, rejected_ids", "--list")
    assert decoded(pasted, "gpt2", "--list", "rejected_ids")["text"] == "Hello"
    assert tokview("decode", "-m", "gpt2", pasted, "--list", "x").is_refusal("no list called 'x'")


@pytest.mark.parametrize(
    ("pasted", "words"),
    [
        ("SamplingParams(stop_token_ids=[50256]), prompt_token_ids: None", "no list in the paste looks like"),
        ('{"input_ids":[1]}\n{"input_ids":[2, null]}', "row 2: 'null' is not an id"),
        ("tensor([[1, 2],\n ...,\n [3, 4]])", "shortened"),
        ("[[1, 2], [3, x]]", "row 2: 'x' is not an id"),
        ("['Hi', '▁there']", "'▁there' is not a token of gpt2"),
        ("[15496, [318, 257]]", "both numbers and lists"),
        ("[4242] ids: [15496,\n[4242] 995]", "both numbers and lists"),
        ("[4242] 15496 995", "log_tags, loose_numbers"),
        ("Token 0: 15496\nToken 2: 995", "jump from 0 to 2"),
        ("Token 15496: 3\nToken 995: 2", "unclear which number is the id"),
        ("Token 0: 15496\nToken 1: 'Hi' (995)", "no id follows the index 1"),
        ("Token 0: 0.25", "is not an id"),
        ("got (15496, 995, ...)", "shortened"),
        ("[__import__('os').getcwd()]", "is not"),
    ],
)
def test_what_cannot_be_read_is_refused(pasted, words):
    with pytest.raises(TokviewError, match=words):
        read_paste(pasted, load("gpt2"))


def test_what_does_not_fit_is_said():
    assert "labels (does not line up" in decoded("{'input_ids': [17250, 612], 'labels': [612]}")["note"]
    assert "Left out: labels" in decoded('{"input_ids": [17250], "labels": ["n/a"]}')["note"]
    assert "lacks a bracket" in decoded("input_ids=[17250, 612")["note"]


@pytest.mark.slow
def test_pieces_from_another_tokenizer_are_flagged_and_pick_the_family():
    (id,) = reference_ids("Hi", "qwen3")
    assert problems(f"{id} -> 'Hi'") == ["piece differs"]
    assert problems(f"{{'ids': [{id}], 'tokens': ['Hi']}}") == ["piece differs"]
    assert tokview("decode", f"{id} -> 'Hi'", "--format", "text").out == "Hi"


def test_labels_and_the_mask_stand_under_the_ids():
    lines = [line.split() for line in tokview("decode", "-m", "gpt2", BATCH).out.splitlines()]
    assert ["id", "17250", "50256", "50256"] in lines
    assert ["label", "17250", "-100", "-100"] in lines and ["mask", "1", "1", "0"] in lines
    (row,) = decoded(BATCH)["sequences"]
    assert (row["labels"], row["attention_mask"], row["trained"]) == ([17250, -100, -100], [1, 1, 0], 1)
    assert [(problem["kind"], problem["indexes"]) for problem in row["problems"]] == [("masked EOS", [1])]


@pytest.mark.parametrize(
    ("pasted", "family", "kinds"),
    [
        ("9 5 1 1 0 0", "t5", ["doubled EOS"]),
        ("1 1 16127", "mistral-v3", ["doubled BOS"]),
        ("101 101 7592 102", "bert", ["doubled BOS"]),
        ("50256 50256 17250", "gpt2", ["doubled BOS"]),
        ("17250 50256 50256 50256", "gpt2", []),
        ("input_ids=[17250, 612] labels=[-100, -100]", "gpt2", ["nothing trained"]),
        ("labels=[-100, -100]", "gpt2", ["nothing trained"]),
        ("input_ids=[17250, 50256] assistant_masks=[1, 0]", "gpt2", ["masked EOS"]),
        ("input_ids=[17250, 50256, 612, 50256] labels=[-100, -100, 612, 50256]", "gpt2", []),
        ("input_ids=[9, 1, 0] labels=[9, 1, 0]", "t5", ["padding trained"]),
        ("input_ids=[17250, 612, 50256] labels=[612, 50256, -100]", "gpt2", ["labels differ"]),
    ],
)
def test_problems(pasted, family, kinds):
    assert problems(pasted, family) == kinds


@pytest.mark.parametrize(
    ("pasted", "family", "padded"),
    [
        ("9 5 1 1 0 0", "t5", [4, 5]),
        ("101 0 7592 102", "bert", []),
        ("17250 50256 50256 50256", "gpt2", [2, 3]),
        ("2 2 2 1 16127", "mistral-v3", [0, 1, 2]),
        ("13048 151645 198 151643 151643", "qwen3", [3, 4]),
        ("13048 151655 151655 13048", "qwen3", []),
        ("input_ids=[17250, 0, 0] attention_mask=[1, 1, 0]", "gpt2", [2]),
    ],
)
def test_padding_is_only_what_pads(pasted, family, padded):
    steps = decoded(pasted, family)["sequences"][0]["steps"]
    assert [at for at, step in enumerate(steps) if step["label"] == "padding"] == padded


def test_rows_keep_their_own_labels():
    rows = [{"input_ids": [17250]}, {"input_ids": [612], "labels": [-100]}]
    paste = read_paste("\n".join(map(json.dumps, rows)), load("gpt2"))
    assert [row.labels for row in paste.rows] == [None, [-100]]


def test_a_listing_with_raw_parts_of_a_character():
    ids = reference_ids(" 猫")
    parts = (b" \xe7", b"\x8c", b"\xab")
    listing = b"".join(b"%6d -> '%s'\n" % pair for pair in zip(ids, parts, strict=True))
    result = tokview("decode", "-m", "gpt2", stdin=listing)
    assert result.out == " 猫\n"
    assert tokview("decode", "-m", "gpt2", stdin=b"1 \xff").is_refusal("--encoding")


@pytest.mark.parametrize("config", [{"vocab_size": 8}, {"text_config": {"vocab_size": 8}}])
def test_ids_below_the_models_vocab_size_are_embedding_padding(tmp_path, config):
    model = {"type": "WordLevel", "vocab": {"a": 0, "<unk>": 1}, "unk_token": "<unk>"}
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": model}))
    audit_name = file_name(load_path(tmp_path).spec)
    (tmp_path / "config.json").write_text(json.dumps(config))
    steps = decoded("0 2 7 8", str(tmp_path))["sequences"][0]["steps"]
    labels = [step["label"] for step in steps]
    assert labels == ["", "embedding padding", "embedding padding", "past the vocabulary of 2"]
    assert file_name(load_path(tmp_path).spec) == audit_name


# The shapes of pastes in public reports.


def test_a_tensor_under_a_banner_with_two_bos():
    """github.com/Lightning-AI/litgpt/issues/1565"""
    pasted = "TOKENS\n======\ntensor([1, 1, 16127], device='cuda:0')\n\nPROMPT\n======\n[INST] Hi [/INST]"
    assert problems(pasted, "mistral-v3") == ["doubled BOS"]


def test_attributes_printed_one_a_line():
    """github.com/huggingface/sentence-transformers/issues/3563"""
    pasted = (
        "tok.eos_token: <|im_end|>\ntok.eos_token_id: 151645\ntok.pad_token_id: 151643\n"
        "text_tokens.input_ids: [[0, 151643], [151645, 151643]]\ntext_tokens.attention_mask: [[1, 1], [1, 1]]"
    )
    rows = decoded(pasted, "qwen3")["sequences"]
    assert [row["text"] for row in rows] == ["!<|endoftext|>", "<|im_end|><|endoftext|>"]
    assert [(row["attention_mask"], row["problems"]) for row in rows] == [([1, 1], [])] * 2


def test_names_with_no_colon_and_text_between_the_lists():
    """github.com/zai-org/ChatGLM-6B/issues/996"""
    (row,) = read_paste("input_ids [17250, 612]\ninputs 你好。\nlabel_ids [-100, 612]", load("gpt2")).rows
    assert (row.ids, row.labels) == ([17250, 612], [-100, 612])


def test_a_paste_that_starts_and_ends_inside_a_list():
    """github.com/shibing624/MedicalGPT/issues/252"""
    paste = read_paste("    0,   0,\n   0], device='cuda:0'), tensor([    1,   319,\n  13563,", load("gpt2"))
    assert [row.ids for row in paste.rows] == [[0, 0, 0], [1, 319, 13563]]
    assert "lacks a bracket" in paste.note


def test_labels_named_by_a_sentence_among_tagged_lines():
    """github.com/axolotl-ai-cloud/axolotl/issues/2089"""
    pasted = (
        "[tokenize_prompt:296] Turn indices: start=1, end=2\n[tokenize_prompt:330] No EOS after {'from': 'human'}.\n"
        "[tokenize_prompt:318] Labels after processing turn 1: [-100, 17250, -100]\n"
    )
    assert [row.ids for row in read_paste(pasted, load("gpt2")).rows] == [[-100, 17250, -100]]


@pytest.mark.parametrize(
    "prefix",
    ["[rank0]: ", "2027-01-02 10:15:0{},123 INFO ", "(Worker pid=7) ", "{}: ", "web-1  | ", "{} | ", "I [a.py:39] "],
)
@pytest.mark.parametrize("printed", [repr, str, lambda batch: json.dumps(batch.tolist(), indent=1)])
def test_a_list_may_wrap_over_lines_that_each_have_a_prefix(prefix, printed):
    ids = reference_ids("Hello world, this is a test. " * 4)
    batch = np.array([ids, ids[::-1]])
    lines = f"input_ids:\n{printed(batch)}\nlabels:\n{printed(batch)}".splitlines()
    pasted = "\r\n".join(prefix.format(number) + line for number, line in enumerate(lines))
    rows = decoded(pasted)["sequences"]
    assert [row["ids"] for row in rows] == [row["labels"] for row in rows] == batch.tolist()


@pytest.mark.parametrize(
    ("pasted", "rows"),
    [
        ("ids: 15496 995\nids: 318", [[15496, 995], [318]]),
        ('{"input_ids":[1,2]}\n{"input_ids":[3,4\n{"input_ids":[5,6]}', [[1, 2], [3, 4], [5, 6]]),
        ("ids: [1, 2,\nids: [3, 4]", [[1, 2], [3, 4]]),
        ("[1 2] [[3 4]\n [5 6]\n [7 8]]", [[1, 2], [3, 4], [5, 6], [7, 8]]),
        ("got [15496] then [318, 257]", [[15496], [318, 257]]),
        ("10:15:00 INFO got [15496] then [318] and [257]", [[15496], [318], [257]]),
        ("[15496] [995] [318, 257]", [[15496], [995], [318, 257]]),
        ("[15496] is what I got", [[15496]]),
        ("step 5 [1 2\n 3 4]", [[1, 2, 3, 4]]),
        ("15496\t'Hello'\n995\t' world'", [[15496, 995]]),
    ],
)
def test_no_row_and_no_id_is_dropped(pasted, rows):
    assert [row["ids"] for row in decoded(pasted)["sequences"]] == rows


@pytest.mark.parametrize(
    ("pasted", "name", "numbers"),
    [
        ("Jan 2 host python[4242]: [318, 257]", "log_tags", [4242]),
        ("[2027-01-02 10:15:00,123] [INFO] [4242] got [318, 257]", "log_tags", [4242]),
        ("web-1  | 10:15:00 INFO [4242] [318, 257]", "log_tags", [4242]),
        ("[1767348900] [318, 257]", "log_tags", [1767348900]),
        ("[15496] then [318, 257]", "log_tags", [15496]),
        ('[4242] message="ids [318, 257]"', "log_tags", [4242]),
        ("got (15496, 995) then [318, 257]", "tuples", [15496, 995]),
        ("got 15496, 995 then [318, 257]", "loose_numbers", [15496, 995]),
        ("15496 [318, 257]", "loose_numbers", [15496]),
    ],
)
def test_what_is_passed_over_is_named_and_can_be_chosen(pasted, name, numbers):
    gpt2 = load("gpt2")
    paste = read_paste(pasted, gpt2)
    assert [row.ids for row in paste.rows] == [[318, 257]]
    assert f"Left out: {name} ({', '.join(map(str, numbers))})." in paste.note
    assert [row.ids for row in read_paste(pasted, gpt2, name).rows] == [numbers]


def test_a_list_beside_a_listing_is_named():
    assert decoded("17250 -> 'Hi'\n[318, 257]")["note"] == "Read listing. Left out: unnamed."


def test_indexed_lines_keep_their_labels_and_pieces():
    assert problems("ids[0]=17250 labels[0]=-100\nids[1]=612 labels[1]=-100") == ["nothing trained"]
    assert problems("Token 0: 17250 ('Bye')") == ["piece differs"]


def test_a_row_that_is_cut_short_among_others_is_said_to_be():
    assert "lacks a bracket" in decoded("[1, 2]\n[3, 4\n[5, 6]")["note"]


@pytest.mark.parametrize(("size", "rows"), [(8, 8), (3, None), ("8", None)])
def test_a_gguf_has_embedding_padding_if_its_vocab_size_is_past_its_tokens(size, rows):
    metadata = {
        "general.architecture": "llama",
        "llama.vocab_size": size,
        "tokenizer.ggml.model": "llama",
        "tokenizer.ggml.tokens": ["<unk>", "<s>", "</s>"],
    }
    assert (read_gguf(metadata).spec.embedding_rows or None) == rows


@pytest.mark.parametrize(
    "pasted",
    [
        "      input_ids       labels\n0  [15496, 995]  [-100, 995]\n1    [318, 257]  [-100, 257]\n",
        'text,input_ids,labels\r\nHello world,"[15496, 995]","[-100, 995]"\r\n is a,"[318, 257]","[-100, 257]"\r\n',
    ],
)
def test_the_head_of_a_table_names_the_lists_in_its_cells(pasted):
    rows = read_paste(pasted, load("gpt2")).rows
    assert [row.ids for row in rows] == [reference_ids("Hello world"), reference_ids(" is a")]
    assert [row.labels for row in rows] == [[-100, 995], [-100, 257]]
