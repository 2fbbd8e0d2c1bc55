"""The batch loop gives the records of the plain one, ids and widths alike."""

import base64
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import inspector
from inspector.engine.batch.distinct import distinct
from inspector.engine.batch.pairs import PairTable
from inspector.engine.batch.ragged import Ragged
from inspector.engine.merge_table import MergeTable
from inspector.engine.numbering import packed_columns
from inspector.engine.shortcuts import worked_out
from inspector.engine.spec import JOINT, MAX_SLOTS, AddedToken, Bpe, Pattern, Spec, Split, Unigram, WordPiece
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from tests.support import built, families, oracles, sources, texts

BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
WORDS = st.lists(st.text("abcé▁", min_size=1, max_size=4), min_size=1, max_size=30, unique=True)
SMALL_TEXTS = st.lists(st.text("aabbcé \n", max_size=12) | st.text("ab", min_size=130, max_size=400), max_size=6)


def assert_loops_agree(tokenizer, all_texts, specials="parse", continued=None):
    continued = continued or [False] * len(all_texts)
    batch = tokenizer.batch_records(all_texts, specials, continued=continued)
    for text, goes_on, records in zip(all_texts, continued, batch, strict=True):
        assert records == tokenizer.plain_records(text, specials, continued=goes_on), (text, goes_on)


def check_on_awkward_texts(tokenizer):
    rows = st.lists(st.tuples(texts.mixed_text(tokenizer, max_size=8), st.booleans()), min_size=1, max_size=12)

    @settings(max_examples=25)
    @given(rows, st.sampled_from(["parse", "text", "ordinary"]))
    def check(rows, specials):
        all_texts, continued = zip(*rows)
        assert_loops_agree(tokenizer, all_texts, specials, continued)

    check()
    chance = random.Random(1)
    parts = [*texts.AWKWARD, *(token.content for token in tokenizer.spec.added[:20])]
    short = ["".join(chance.choices(parts, k=chance.randrange(8))) for _ in range(400)]
    runs = [part * chance.randrange(300) for part in chance.sample(parts, 20)]
    assert_loops_agree(tokenizer, [*short, *runs, "".join(chance.choices("etaoin", k=1500))])


@pytest.mark.slow
@pytest.mark.parametrize("name", built.RECIPES)
def test_each_component(name):
    check_on_awkward_texts(sources.load(built.built_path(name)))


@pytest.mark.slow
@pytest.mark.parametrize("name", built.SENTENCEPIECE_RECIPES)
def test_each_kind_of_sentencepiece_model(name):
    check_on_awkward_texts(sources.load(built.sentencepiece_path(name)))


@pytest.mark.slow
@pytest.mark.parametrize("name", families.REAL)
def test_real_vocabularies(name):
    tokenizer = families.tokenizer(name)
    check_on_awkward_texts(tokenizer)
    assert_loops_agree(tokenizer, [text[:1500] for text in texts.languages().values()])


@pytest.mark.slow
@pytest.mark.parametrize("name", sources.BUNDLED)
def test_a_long_text_gives_the_ids_of_the_reference(name):
    noise = base64.b64encode(random.Random(2).randbytes(9000)).decode()
    text = "".join(texts.languages().values()) + texts.source_code() + noise
    oracle, modes = oracles.for_family(name)
    tokens = sources.load(name).tokenize(text, specials=modes[0])
    assert list(tokens.ids) == oracle(text, modes[0], False)
    texts.assert_spans_tile(tokens, text)


@st.composite
def any_model(draw):
    """Tiny vocabularies with gaps, ties and merges out of order, under every flag."""
    entries = draw(WORDS)
    flags = {
        "space": draw(st.sampled_from(["", "▁"])),
        "byte_fallback": draw(st.booleans()),
        "unknown_id": draw(st.sampled_from([None, 0])),
        "fuse_unknown": draw(st.booleans()),
    }
    kind = draw(st.sampled_from([Bpe, Bpe, Unigram, WordPiece]))
    if kind is WordPiece:
        entries += [f"##{entry}" for entry in draw(WORDS)]
        flags |= {"continuing": "##", "max_length": draw(st.sampled_from([None, 5]))}
    if kind is Bpe:
        entries, own_flags = draw(any_merges(entries))
        flags |= own_flags
    if flags["byte_fallback"]:
        entries += BYTE_TOKENS[: draw(st.sampled_from([128, 256]))]
    if kind is Unigram or (kind is Bpe and flags["merges"] is None and draw(st.booleans())):
        some = draw(st.lists(st.sampled_from([-1.0, -2.0, -2.5, -0.1, -0.2, -0.3, -0.7]), min_size=5, max_size=30))
        flags["scores"] = [some[id % len(some)] for id in range(len(entries))]
    if kind is Unigram:
        flags |= {"unknown_score": -12.0, "single_precision": draw(st.booleans())}
    return kind(entries=entries, **flags)


@st.composite
def any_merges(draw, entries):
    flags = {
        "lookup": draw(st.sampled_from(["never", "always", "newlines"])),
        "drop_before_merging": draw(st.booleans()),
        "merges": None,
    }
    entries = [*entries, "\n\n"]
    if draw(st.booleans()):
        return entries, flags
    flags["word_end"] = draw(st.sampled_from(["", "</w>"]))
    halves = [*entries, *(entry + flags["word_end"] for entry in "abc")]
    pairs = draw(st.lists(st.tuples(st.sampled_from(entries), st.sampled_from(halves)), max_size=30))
    flags["merges"] = list(map(JOINT.join, pairs))
    return list(dict.fromkeys([*halves, *map("".join, pairs)])), flags


@pytest.mark.slow
@settings(max_examples=300)
@given(any_model(), SMALL_TEXTS, st.booleans())
def test_any_small_model(model, all_texts, is_packed):
    spec = Spec(model=model)
    tokenizer = Tokenizer(worked_out(spec) if is_packed else spec)
    assert_loops_agree(tokenizer, all_texts)
    assert_loops_agree(tokenizer.with_first_merges(2), all_texts)


@pytest.mark.slow
@settings(max_examples=300)
@given(any_model(), st.text("aabbcé ", min_size=100, max_size=400) | st.text("aé", min_size=100, max_size=400))
def test_a_piece_that_is_too_long_to_take_at_once(model, text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("inspector.engine.batch.models.segments.SEGMENT_BYTES", 40)
        patch.setattr("inspector.engine.batch.models.segments._MARGIN_BYTES", 2)
        patch.setattr("inspector.engine.batch.models.viterbi._LETTERS_AT_ONCE", 16)
        patch.setattr("inspector.engine.batch.ragged._GATHERED_AT_ONCE", 8)
        assert_loops_agree(Tokenizer(Spec(model=model)), [text])


@st.composite
def any_unigram(draw):
    """Some have scores so large that sums in single precision are rebased every few letters."""
    entries = draw(st.lists(st.text("ab", min_size=1, max_size=7), min_size=1, max_size=20, unique=True))
    scale = draw(st.sampled_from([1, 700, 30_000]))
    score = st.sampled_from([-0.1, -0.2, -0.3, -1.0, 0.5]) | st.floats(-9, 0, width=32)
    scores = [draw(score) * scale for _ in entries]
    return Unigram(entries=entries, scores=scores, unknown_score=-12.0 * scale, single_precision=draw(st.booleans()))


@pytest.mark.slow
@settings(max_examples=150)
@given(
    any_unigram(),
    st.lists(st.lists(st.tuples(st.text("aabbc", min_size=1), st.integers(1, 90)), max_size=5), max_size=4),
    st.sampled_from([1, 3, 24]),
    st.sampled_from([5, 100, 10_000]),
)
def test_unigram_sums_are_rounded_alike_in_any_windows(model, all_runs, window, at_once):
    all_texts = []
    for runs in all_runs:
        all_texts.append("".join(part * times for part, times in runs))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("inspector.engine.batch.models.sums.WINDOW", window)
        patch.setattr("inspector.engine.batch.models.sums._FEW_WINDOWS", 2)
        patch.setattr("inspector.engine.batch.models.viterbi._LETTERS_AT_ONCE", at_once)
        patch.setattr("inspector.engine.batch.models.viterbi._SCORES_AT_ONCE", 3 * at_once)
        assert_loops_agree(Tokenizer(Spec(model=model)), all_texts)


@pytest.mark.slow
@pytest.mark.parametrize("letters", ["0123456789", "ACGT", "0", "etaoin  "])
def test_a_long_unigram_piece_gives_the_ids_of_the_references(letters):
    text = "".join(random.Random(7).choices(letters, k=150_000))
    oracle, _ = oracles.for_family("t5")
    assert families.tokenizer("t5").encode(text) == oracle(text)
    path = built.sentencepiece_path("unigram")
    assert sources.load(path).encode(text, specials="text") == oracles.from_sentencepiece(path)(text)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["qwen3", "t5", "bert", "mistral-v3", "bpe", "unigram"])
def test_a_text_that_is_normalised_in_parts(name, monkeypatch):
    tokenizer = sources.load(name if name in sources.BUNDLED else built.sentencepiece_path(name))
    monkeypatch.setattr("inspector.engine.batch.stages.rewrite.BATCH_BYTES", 1)
    monkeypatch.setattr("inspector.engine.batch.stages.rewrite._PART_BYTES", 500)
    text = "".join(random.Random(4).choices(texts.AWKWARD, k=20_000))
    assert_loops_agree(tokenizer, [text], "ordinary")
    assert_loops_agree(tokenizer, [text, text[::-1]])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["qwen3", "gpt2", "t5", "bert", "mistral-v3"])
def test_megabytes_at_once_give_the_records_of_their_blocks(name):
    """Past every size at which the batch loop takes its work in slices."""
    tokenizer = sources.load(name)
    chance = random.Random(5)
    words = [*texts.source_code().split(" "), *texts.AWKWARD]
    added = [token.content for token in tokenizer.spec.added[:3]]
    text = "".join(" ".join(chance.choices(words, k=k)) + chance.choice(added) for k in (700_000, 9, 300_000, 300_000))
    whole = Tokens(tokenizer.records(text), tokenizer.vocabulary)
    in_blocks = tokenizer.tokenize(text)
    assert len(text) > 4 << 20
    assert (whole.ids, whole.ends) == (in_blocks.ids, in_blocks.ends)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["t5", "xlm-r"])
def test_ties_deep_in_a_long_piece_go_as_in_the_reference(name):
    """How their sums are rounded decides them, and that depends on all that came before."""
    chance = random.Random(6)
    runs = [chance.choice("-=.*0A") * chance.randrange(20) + chance.choice("xyz是") for _ in range(20_000)]
    text = "".join(runs) + " " + " ".join("".join(runs[at : at + 9]) for at in range(2000))
    oracle, _ = oracles.for_family(name)
    assert families.tokenizer(name).encode(text) == oracle(text)


@given(st.lists(st.text("ab<>", max_size=12), max_size=6), st.booleans())
def test_added_tokens_that_overlap(all_texts, longest_first):
    added = (AddedToken(4, "<a"), AddedToken(5, "a>b", special=False), AddedToken(6, "b<", single_word=True))
    spec = Spec(model=Bpe(entries=list("ab<>")), added=added, longest_added_first=longest_first)
    assert_loops_agree(Tokenizer(spec), all_texts, "text")
    assert_loops_agree(Tokenizer(spec), all_texts, "parse")


def test_a_pattern_with_more_classes_than_a_byte_can_number():
    letters = list(map(chr, range(0x4E00, 0x4E00 + 300)))
    tokenizer = sources.load("gpt2").variant(splits=(Split(Pattern("|".join(f"{char}a?" for char in letters))),))
    assert_loops_agree(tokenizer, ["a".join(letters[:20])])
    assert_loops_agree(tokenizer, ["aa".join(letters)])


@pytest.mark.slow
def test_the_highest_ids_and_ranks_fit_in_a_key():
    last_entries = ["a", "b", "ab", "aab"]
    entries = [""] * (MAX_SLOTS - len(last_entries)) + last_entries
    assert_loops_agree(Tokenizer(Spec(model=Bpe(entries=entries))), ["aabab", "ab" * 200])


def test_a_split_that_halves_characters_for_another_is_run_plainly():
    splits = (Split(Pattern("."), on_spelling=True), Split(Pattern("a")))
    assert_loops_agree(sources.load("gpt2").variant(splits=splits), ["a猫b", "é"])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tekken", "mistral-v3", "llama3"])
def test_merging_all_spellings_at_once_finds_the_entries_that_are_out_of_reach(name):
    table = MergeTable(families.tokenizer(name).spec.model.without_shortcuts())
    one_by_one = {id for entry, id in table.entry_ids.items() if len(table.merged(table.entry_symbols(entry))) > 1}
    assert table.unmergeable == one_by_one


def test_the_spans_of_many_tokens_are_those_of_few():
    tokenizer = sources.load("bert")
    text = "a  cat\x00 "
    few = tokenizer.tokenize(text)
    many = Tokens(few.records * 10_000, tokenizer.vocabulary)
    shifts = range(0, 10_000 * len(text), len(text))
    assert list(many.ids) == list(few.ids) * 10_000
    assert list(many.ends) == [end + shift for shift in shifts for end in few.ends]
    assert many.dropped == [(start + shift, end + shift) for shift in shifts for start, end in few.dropped]


@given(st.lists(st.binary(max_size=3).map(lambda row: row * 7) | st.binary(max_size=2), min_size=1))
def test_rows_are_of_one_kind_just_if_they_are_equal(rows):
    data = Ragged.from_bytes(rows)
    leaders, kinds = distinct(data.values, data.starts, data.lengths)
    assert [rows[leader] for leader in leaders[kinds]] == rows
    assert len(leaders) == len(set(rows))


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), unique=True, max_size=300))
def test_a_pair_table_finds_its_pairs_and_no_others(pairs):
    table = PairTable(*np.array(pairs, np.int32).reshape(-1, 2).T)
    every_pair = [(left, right) for left in range(41) for right in range(41)]
    numbers = {pair: number for number, pair in enumerate(pairs, 1)}
    assert table.find(*np.array(every_pair).T).tolist() == [numbers.get(pair, 0) for pair in every_pair]


@pytest.mark.parametrize("columns", [b"junk", packed_columns([[1, 2, 3]]), packed_columns([[0], [0], [9], [0]])])
def test_corrupt_columns_are_refused(columns):
    model = replace(Bpe(entries=["a", "aa"]), columns=columns)
    with pytest.raises(inspector.TokviewError, match="corrupt"):
        Tokenizer(Spec(model=model)).batch_records(["aa"])


@pytest.mark.slow
def test_only_a_long_text_imports_numpy():
    script = """
import sys, inspector
tokenizer = inspector.load(sys.argv[1])
tokenizer.tokenize("a short text. " * 1000)
assert "numpy" not in sys.modules
tokenizer.tokenize("a long text. " * 100_000)
assert "numpy" in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script, sources.packaged("mistral-v1")], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
