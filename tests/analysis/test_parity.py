import json
import pickle
from itertools import pairwise

import pytest
import tokenizers

import inspector
from inspector.analysis.parity.check import check_cases, check_text
from inspector.analysis.parity.diagnosis import Diagnoser
from inspector.analysis.parity.files import Case, corpus_file, reference_file
from inspector.analysis.parity.reasons import Cause
from inspector.analysis.parity.twins import compare_twins
from tests.support import built, families, llama_cpp, oracles, sources, texts
from tests.support.command import tokview
from tests.support.sources import load


def altered(path, change):
    """The reference library itself, with a mistake planted in its file."""
    document = json.loads(path.read_bytes())
    change(document)
    return oracles.from_tokenizers(tokenizers.Tokenizer.from_str(json.dumps(document)))


def qwen_with(change, family="qwen3"):
    return altered(oracles.qwen_tokenizer_json(family), change)


def use_llama3s_split(document):
    document["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"] = sources.rules("qwen3")["splits"][0]


def lose_tab(document):
    model = document["model"]
    model["merges"] = [merge for merge in model["merges"] if "ĉ" not in "".join(merge)]
    model["vocab"] = {entry: id for entry, id in model["vocab"].items() if entry != "ĉ"}


def mistral(text):
    return oracles.for_family("mistral-v3")[0](text)


def llama3_without_lookup(text):
    ranks = sources.ranks("llama3")
    parts = [bytes([byte]) for byte in text.encode()]
    while best := min(
        ((ranks[a + b], at) for at, (a, b) in enumerate(pairwise(parts)) if a + b in ranks), default=None
    ):
        parts[best[1] : best[1] + 2] = [parts[best[1]] + parts[best[1] + 1]]
    return [ranks[part] for part in parts]


MISTAKES = {
    "another split": ("qwen3.5", "हिन्दी", lambda t: qwen_with(use_llama3s_split, "qwen3.5")(t), Cause.SPLIT, "qwen3"),
    "no normaliser": (
        "qwen3",
        "cafe\u0301",
        lambda t: qwen_with(lambda d: d.update(normalizer=None))(t),
        Cause.NORMALISER,
        "no normaliser",
    ),
    "lookup on": (
        "qwen3.5",
        "俱乐部",
        lambda t: qwen_with(lambda d: d["model"].update(ignore_merges=True), "qwen3.5")(t),
        Cause.LOOKUP,
        "is on",
    ),
    "lookup off": ("llama3", " Việt", llama3_without_lookup, Cause.LOOKUP, "is off"),
    "specials as text": (
        "gpt2",
        "a<|endoftext|>",
        lambda t: oracles.for_family("gpt2")[0](t, "text"),
        Cause.ADDED_TOKENS,
        "as text",
    ),
    "all added as text": (
        "qwen3",
        "<think>a",
        lambda t: qwen_with(lambda d: d.update(added_tokens=[]))(t),
        Cause.ADDED_TOKENS,
        "as text",
    ),
    "no dummy prefix": (
        "mistral-v3",
        "Hi there",
        lambda t: mistral("\n" + t)[2:],
        Cause.DUMMY_PREFIX,
        "no dummy prefix",
    ),
    "prefix space": (
        "gpt2",
        "Hi",
        lambda t: oracles.for_family("gpt2")[0](" " + t),
        Cause.DUMMY_PREFIX,
        "adds a dummy prefix",
    ),
    "dropped bytes": (
        "gpt2",
        "a\tb",
        lambda t: altered(sources.hub_file("gpt2"), lose_tab)(t),
        Cause.DROPPED_BYTES,
        "09",
    ),
    "dropped late": (
        "smollm2",
        "!\x04!",
        lambda t: oracles.for_family("smollm2")[0]("!") * 2,
        Cause.DROPPED_BYTES,
        "after merging",
    ),
    "stray BOS": ("mistral-v3", "Hi", lambda t: [1, *mistral(t)], Cause.BOS, "adds BOS"),
    "nothing known": ("gpt2", "Hello", lambda t: [39, 11109], Cause.UNEXPLAINED, "merges"),
    "another text": ("gpt2", "Hello", lambda t: [995], Cause.UNEXPLAINED, "normaliser"),
}


@pytest.mark.slow
@pytest.mark.parametrize("mistake", MISTAKES)
def test_each_planted_mistake_is_named(mistake):
    name, text, theirs, cause, words = MISTAKES[mistake]
    (reason,) = Diagnoser(families.tokenizer(name)).diagnose(text, theirs(text))
    assert reason.cause is cause and words in reason.detail


@pytest.mark.parametrize(("start", "words"), [([], "missing"), ([1, 1], "doubled")])
def test_bos_alone_and_with_another_mistake(start, words):
    diagnoser = Diagnoser(load("mistral-v3"))
    (reason,) = diagnoser.diagnose("Hi", start + mistral("Hi"), add_special=True)
    assert reason.cause is Cause.BOS and words in reason.detail
    both = diagnoser.diagnose("a[INST]", start + mistral("a[INST]"), add_special=True)
    assert [reason.cause for reason in both] == [Cause.BOS, Cause.ADDED_TOKENS]


@pytest.mark.slow
def test_a_real_corpus_against_a_gguf_of_deepseeks_vocabulary():
    keys = llama_cpp.keys_of_tokenizer_json(sources.packaged("deepseek-v3"))
    path = llama_cpp.write_gguf(
        keys | {"pre": "deepseek-v3", "bos_token_id": 0, "eos_token_id": 1, "add_bos_token": True}
    )
    result = tokview(
        "parity", "-m", path, sources.reference("parity/corpus.tsv"), sources.reference("parity/ref-ids.tsv")
    )
    assert result.status == 1
    assert result.out.splitlines()[-2:] == ["16 cases: added tokens", "97/113 cases identical"]


@pytest.mark.slow
def test_qwen35_with_and_without_lookup_differ_in_exactly_201_slots():
    path = oracles.qwen_tokenizer_json("qwen3.5")
    document = json.loads(path.read_bytes())
    document["model"]["ignore_merges"] = True
    result = tokview("parity", "-m", path, "-m", oracles.saved(document), "--format", "json")
    (group,) = result.json["groups"]
    unmade = [
        rank
        for entry, rank in sources.ranks("qwen3.5").items()
        if len(entry) > 1 and not oracles.last_merge(sources.ranks("qwen3.5"), entry)
    ]
    assert (result.status, group["cause"], group["slots"], len(unmade)) == (1, "whole-piece lookup", unmade, 201)
    assert [difference["part"] for difference in result.json["descriptions"]] == ["whole-piece lookup"]


def test_a_gguf_differs_from_its_tokenizer_json_by_the_normaliser():
    path = built.built_path("NFC")
    result = tokview(
        "parity",
        "-m",
        path,
        "-m",
        llama_cpp.write_gguf(llama_cpp.keys_of_tokenizer_json(path) | {"pre": "gpt-2"}),
        "--format",
        "json",
    )
    smallest = {group["cause"]: group["smallest"] for group in result.json["groups"]}
    assert 0 < len(smallest["normaliser"]) <= 2


@pytest.mark.slow
def test_a_tokenizer_is_its_own_twin():
    result = tokview("parity", "-m", "gpt2", "-m", sources.hub_file("gpt2"))
    assert result.status == 0 and "The same." in result.out


def test_written_cases_are_right_and_read_back(tmp_path):
    assert tokview("parity", "-m", "qwen3", "--write", tmp_path).status == 0
    files, oracle = [tmp_path / "corpus.tsv", tmp_path / "ref-ids.tsv"], oracles.for_family("qwen3")[0]
    corpus, reference = ([line.split("\t") for line in file.read_text().splitlines()] for file in files)
    assert sum(name.startswith("normalized-away") for name, _ in corpus) == 248
    assert [",".join(map(str, oracle(bytes.fromhex(text).decode()))) for _, text in corpus] == [
        row[2] for row in reference
    ]
    for file in files:
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert tokview("parity", "-m", "qwen3", *files) == (0, f"{len(corpus)}/{len(corpus)} cases identical\n", "")
    assert tokview("parity", "-m", "gpt2", "--write", tmp_path).is_refusal("exists")


@pytest.mark.parametrize(
    ("corpus", "reference", "words"),
    [
        ("a\t61\nb\t6", "a\t64\t64\nb\t\t", ["corpus.tsv, line 2", "hex"]),
        ("a\tff", "a\t64\t64", ["corpus.tsv, line 1", "UTF-8"]),
        ("a\t61\n\nb\t62", "a\t64\t64", ["corpus.tsv, line 3", "missing"]),
        ("a\t61", "a\t64\t64\nb\t1\t1", ["ref.tsv, line 2", "missing"]),
        ("a\t61", "a\t64,x\t64", ["ref.tsv, line 1", "ids"]),
        ("a\t61", "a\t64", ["ref.tsv, line 1", "expected"]),
        ("a 61", "a\t64\t64", ["corpus.tsv, line 1", "expected"]),
        ("a\t61\na\t61", "a\t64\t64", ["corpus.tsv, line 2", "line 1"]),
        ("", "", ["no cases"]),
    ],
)
def test_a_malformed_line_is_named(tmp_path, corpus, reference, words):
    files = [tmp_path / "corpus.tsv", tmp_path / "ref.tsv"]
    for file, content in zip(files, (corpus, reference)):
        file.write_text(content)
    assert tokview("parity", "-m", "gpt2", *files).is_refusal(*words)


def test_a_check_counts_a_case_once_and_reports_its_progress():
    hi = mistral("Hi")
    cases = [
        Case("right", "Hi", [1, *hi], hi),
        Case("wrong both ways", "Hi", hi, [1, *hi]),
        Case("no BOS", "Hi", hi, hi),
        Case("stray EOS", "Hi", [1, *hi, 2], hi),
    ]
    reports = []
    check = check_cases(load("mistral-v3"), cases, progress=lambda task, done, total: reports.append((done, total)))
    assert (check.agrees, check.identical, len(check.mismatches)) == (False, 1, 4)
    assert list(check.cases_by_cause.items()) == [(Cause.BOS, 2), (Cause.EOS, 1)]
    checking_then_diagnosing = [(0, 4), (1, 4), (2, 4), (3, 4)] * 2
    assert reports == checking_then_diagnosing


def test_twins_that_differ_only_in_bos_agree_on_every_input_and_still_fail():
    tokenizer = inspector.load(built.built_path("NFC"))
    comparison = compare_twins(tokenizer, tokenizer.variant(prefix_ids=(1,)))
    assert (comparison.agrees, comparison.identical, comparison.undiagnosed) == (False, comparison.inputs, 0)
    assert comparison.descriptions == [("BOS and EOS", "[…] against [1, …]")]
    assert [divergence.reason.cause for divergence in comparison.divergences] == [Cause.BOS]
    # A job hands its result back from another process.
    assert pickle.loads(pickle.dumps(comparison)) == comparison


def test_of_many_failing_cases_a_sample_from_all_over_is_diagnosed_and_the_rest_are_counted(tmp_path):
    gpt2 = oracles.for_family("gpt2")[0]
    wrong = [gpt2(" Hi")] * 250 + [[*gpt2("Hi"), 50256]] * 50
    cases = [Case(f"case-{number}", "Hi", gpt2("Hi"), ids) for number, ids in enumerate(wrong)]
    files = [tmp_path / "corpus.tsv", tmp_path / "ref.tsv"]
    files[0].write_bytes(corpus_file(cases))
    files[1].write_bytes(reference_file(cases))
    table = tokview("parity", "-m", "gpt2", *files).out
    assert table.count("✗") == 100
    assert table.splitlines()[-4:] == [
        "83 cases: dummy prefix",
        "17 cases: no known mistake",
        "200 cases: not diagnosed; --format json lists every mismatch",
        "0/300 cases identical",
    ]
    found = tokview("parity", "-m", "gpt2", *files, "--format", "json").json
    assert [mismatch["theirs"] for mismatch in found["mismatches"]] == wrong
    assert sum(mismatch["diagnosed"] for mismatch in found["mismatches"]) == 300 - found["undiagnosed"] == 100


@pytest.mark.slow
@pytest.mark.parametrize("mistake", ["another split", "no normaliser", "specials as text", "dropped bytes"])
@pytest.mark.parametrize("place", [0, 3000, 6000])
def test_a_long_case_is_diagnosed_around_its_first_difference(mistake, place, monkeypatch):
    monkeypatch.setattr("inspector.analysis.parity.check._CHARACTERS_DIAGNOSED", 0)
    name, trigger, theirs, cause, words = MISTAKES[mistake]
    filler = texts.source_code().encode("ascii", "ignore").decode()[:6000]
    text = filler[:place] + trigger + filler[place:]
    (mismatch,) = check_text(families.tokenizer(name), text, theirs(text)).mismatches
    (reason,) = mismatch.reasons
    assert reason.cause is cause and words in reason.detail
    assert trigger in text.encode()[mismatch.window.start : mismatch.window.end].decode()
    assert len(mismatch.window.text) < 500


def test_a_long_case_with_a_dummy_prefix_keeps_its_bos_verdict_and_one_that_never_agrees_again_says_so():
    text = "one word, " * 11_000 + "a[INST] and so on"
    result = tokview("parity", "-m", "mistral-v3", text, "--ids", str([1, *mistral(text)]))
    assert "adds BOS" in result.out and "added tokens" in result.out and "only bytes 109," in result.out
    assert len(result.out) < 3000
    unrelated = tokview("parity", "-m", "gpt2", text, "--ids", str(mistral(text)))
    assert unrelated.status == 1 and "not sought" in unrelated.out and "1 case: not diagnosed" in unrelated.out
