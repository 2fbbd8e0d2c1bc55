import random

import pytest

from inspector import TokviewError
from inspector.analysis.decode.decoding import decode_batch, first_ids
from inspector.analysis.decode.ids import decode_ids
from inspector.analysis.decode.plausibility import rank_families
from inspector.text.pasted_ids.choice import parse_paste
from tests.support import oracles, sources, texts
from tests.support.sources import load


def parse_ids(pasted):
    return [row.ids for row in parse_paste(pasted).rows]


@pytest.mark.parametrize(
    "pasted",
    [
        "1,22,-100",
        " 1 22\n-100\n",
        "[1, 22, -100]",
        "(1, 22, -100)",
        "ids: 1, 22, -100",
        "tensor([[   1,   22,\n        -100]], device='cuda:0', dtype=torch.int64)",
        "array([   1,   22, -100], dtype=int32)",
        "[np.int64(1), np.int64(22), np.int64(-100)]",
        '{"attention_mask": [1, 1, 1], "input_ids": [1, 22, -100], "token_type_ids": [0, 0, 0]}',
        "[2027-01-02 10:15:00,123] [INFO] [4242] prompt: [1, 22, -100]",
        "[1767348900] [1, 22, -100] took 12 ms",
        "10:15:00 shape=torch.Size([1, 3, 4, 5]) [1 22 -100]",
    ],
)
def test_ids_as_people_paste_them(pasted):
    assert parse_ids(pasted) == [[1, 22, -100]]


@pytest.mark.parametrize("pasted", ["tensor([[1, 2],\n        [3, 4]])", "[[1 2]\n [3 4]]"])
def test_a_batch_is_a_row_each(pasted):
    assert parse_ids(pasted) == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("pasted", "words"),
    [("1, two", "two"), ("tensor([1, 2, ..., 9])", "shortened"), ("1.5", "1.5"), ("2027-01-02 10:15 1 2", "2027")],
)
def test_what_is_not_ids(pasted, words):
    with pytest.raises(TokviewError, match=words):
        parse_ids(pasted)


def test_odd_ids_are_labelled_not_dropped():
    rows = parse_paste("101 7592 -100 99999 0").rows
    decoded = decode_batch(rows, [load("bert")], guess_family=False).rows[0].decoded
    assert [entry.label for entry in decoded.by_id] == [
        "special",
        "",
        "ignored label",
        "past the vocabulary of 30,522",
        "padding",
    ]
    assert (decoded.text, decoded.differs_at) == ("[CLS] hello [PAD]", None)


def test_where_reencoding_gives_other_ids():
    decoded = decode_ids(load("gpt2"), [64, 220, 6894])
    assert (decoded.text, decoded.reencoded, decoded.differs_at) == ("a world", [64, 995], 1)
    assert decode_ids(load("mistral-v3"), [1, 3, 16127, 4]).differs_at is None


@pytest.mark.slow
@pytest.mark.parametrize("name", sources.BUNDLED)
def test_the_right_family_is_nearly_always_the_most_plausible(name):
    chance, oracle, tokenizers = random.Random(5), oracles.for_family(name)[0], list(map(load, sources.BUNDLED))
    lines = [line for language in ("eng", "spa") for line in texts.languages()[language].splitlines() if len(line) > 60]
    samples = [oracle(" ".join(line.split()[:12]), "text", True) for line in chance.sample(lines, 30)]
    assert sum(rank_families(tokenizers, ids)[0].tokenizer.name == name for ids in samples) >= 27


def texts_of(batch):
    return [(row.family, row.decoded.text) for row in batch.rows]


def test_a_batch_is_decoded_in_each_family_or_in_the_most_plausible():
    rows = parse_paste("[[15496, 995], [464, 3797]]").rows
    tokenizers = [load("bert"), load("gpt2")]
    in_each = decode_batch(rows, tokenizers, guess_family=False)
    assert [row.family for row in in_each.rows] == ["bert", "bert", "gpt2", "gpt2"]
    guessed = decode_batch(rows, tokenizers, guess_family=True)
    assert texts_of(guessed) == [("gpt2", "Hello world"), ("gpt2", "The cat")]
    assert [guess.tokenizer.name for guess in guessed.guesses] == ["gpt2", "bert"]


def test_a_limit_keeps_the_first_ids_and_says_so():
    read = first_ids(b"[[15496, 995], [464, 3797]]", None, 3)
    assert [row.ids for row in read.pasted.rows] == [[15496, 995], [464]]
    assert (read.ids_kept, read.ids_given, read.is_last_row_cut) == (3, 4, True)


def test_no_family_is_guessed_from_no_ids():
    with pytest.raises(TokviewError, match="no ids"):
        decode_batch(parse_paste("[]").rows, [load("bert"), load("gpt2")], guess_family=True)
