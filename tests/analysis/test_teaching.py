"""Traces, the dial, training and the lessons."""

import json
from collections import Counter
from itertools import pairwise

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from inspector import TokviewError
from inspector.analysis.dial import Dial
from inspector.analysis.lessons import read_lesson, read_lessons, with_figures
from inspector.analysis.trace import Explanation, parting_step, trace_piece
from inspector.analysis.train import SPLITS, Trainer
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.write_tokenizer_json import write_tokenizer_json
from tests.support import families, oracles, sources, texts
from tests.support.sources import load


def traces(tokenizer, text):
    return [trace_piece(tokenizer, piece) for piece in Explanation(tokenizer, text).pieces]


@pytest.mark.parametrize("name", ["gpt2", "qwen3", "smollm2", "mistral-v3"])
@given(text=texts.mixed_text())
def test_replaying_the_steps_arrives_at_the_references_ids(name, text):
    tokenizer, replayed = load(name), []
    for trace in traces(tokenizer, text):
        symbols = list(trace.symbols)
        for count, (at, rank) in enumerate(trace.steps):
            frame = trace.frame(count)
            assert frame.ranks.index(min(r for r in frame.ranks if r is not None)) == at and frame.ranks[at] == rank
            symbols[at : at + 2] = [symbols[at] + symbols[at + 1]]
        assert not any(rank is not None for rank in trace.frame(len(trace.steps)).ranks)
        for symbol in symbols:
            id = trace.id_of(symbol)
            replayed += [tokenizer.encoder.byte_ids[byte] for byte in symbol.encode()] if id is None else [id]
    assert replayed == oracles.for_family(name)[0](text)


@pytest.mark.parametrize("name", ["t5", "bert"])
@given(text=texts.mixed_text())
def test_traces_of_the_other_models(name, text):
    found = traces(load(name), text)
    assert [id for trace in found for id in trace.ids] == oracles.for_family(name)[0](text)
    for trace in (trace for trace in found if load(name).spec.model.unknown_id not in trace.ids):
        if trace.edges:
            assert trace.best_paths(len(trace.symbols))[0].score == pytest.approx(
                sum(map(load(name).vocabulary.score, trace.ids))
            )
        else:
            assert [attempt.id for attempt in trace.attempts if attempt.id is not None] == trace.ids


def test_lookup_and_dead_slots_are_told_apart():
    (looked_up,), (dead,) = (
        traces(families.tokenizer("llama3"), " Việt"),
        traces(families.tokenizer("qwen3.5"), "俱乐部"),
    )
    assert looked_up.decided_by_lookup and looked_up.ids == [101798] and len(looked_up.symbols_after(99)) > 1
    assert not dead.decided_by_lookup and dead.unreached_id == 104328


def test_the_branch_that_cut_each_piece():
    explanation = Explanation(load("smollm2"), "it's 7")
    branches = [[cut.branch for cut in explanation.cuts(piece)] for piece in explanation.pieces]
    assert [cuts[1] for cuts in branches] == [r" ?\p{L}+", "'s", r"\s+(?!\S)", r" ?\p{N}+"]
    assert [cuts[0] is None for cuts in branches] == [True, True, True, False]


def test_where_two_families_part():
    gpt2, qwen, tekken = (traces(load(name), " strawberry")[0] for name in ("gpt2", "qwen3", "tekken"))
    assert parting_step(gpt2, gpt2) is None
    at = parting_step(qwen, tekken)
    assert qwen.symbols_after(at - 1) == tekken.symbols_after(at - 1) and qwen.symbols_after(
        at
    ) != tekken.symbols_after(at)


@pytest.mark.parametrize("merges", [0, 1, 300, 20_000, 50_000])
def test_the_dial_gives_the_ids_of_a_shortened_merge_list(merges):
    document = json.loads(sources.hub_file("gpt2").read_bytes())
    del document["model"]["merges"][merges:]
    text = texts.source_code()[:5000] + "".join(texts.AWKWARD)
    assert Dial(load("gpt2")).at(merges).encode(text) == oracles.from_tokenizers(oracles.saved(document))(text)


@pytest.mark.parametrize("name", ["tekken", "mistral-v3"])
def test_the_dial_runs_from_bytes_to_the_whole_vocabulary(name):
    text = "Привет, strawberry"
    curve = Dial(load(name)).curve(text)
    assert curve == sorted(curve, reverse=True) and curve[-1] == len(load(name).encode(text)) and curve[0] >= len(text)


def slow_training(text, count):
    """Counts everything afresh for each merge; `max` takes the first of equals."""
    symbols, merges = [bytes([byte]) for byte in text.encode()], []
    while len(merges) < count and len(symbols) > 1:
        counts = Counter(pairwise(symbols))
        merges.append((*(pair := max(counts, key=counts.get)), counts[pair]))
        merged = []
        for symbol in symbols:
            joins = merged and (merged[-1], symbol) == pair
            merged[len(merged) - bool(joins) :] = [b"".join(pair) if joins else symbol]
        symbols = merged
    return merges, len(symbols)


@given(st.text("aab cé", max_size=60), st.integers(0, 25))
def test_kept_counts_equal_counts_made_afresh(text, count):
    trainer = Trainer(text, ())
    trainer.go_to(count + 3)
    trainer.go_to(count)
    assert (trainer.merges, trainer.token_count) == slow_training(text, count)


@pytest.mark.parametrize("split", SPLITS)
def test_tokenizers_gives_the_same_ids_with_a_saved_result(split):
    trainer = Trainer(texts.source_code()[:30_000], SPLITS[split])
    trainer.go_to(300)
    library = tokenizers.Tokenizer.from_str(write_tokenizer_json(trainer.spec()).decode())
    assert len(library.encode(texts.source_code()[:30_000]).ids) == trainer.token_count
    text = texts.source_code()[-5000:] + "".join(texts.AWKWARD)
    assert Tokenizer(trainer.spec()).encode(text) == library.encode(text).ids
    assert library.decode(library.encode(text).ids) == text


def test_every_figure_in_the_lessons_is_worked_out():
    lessons = read_lessons()
    assert len(lessons) == 8
    for lesson in lessons:
        assert "{{" not in with_figures(lesson.body + lesson.question + lesson.answer, load)


def test_what_the_lessons_claim_in_words():
    gpt2, qwen = (oracles.for_family(name)[0] for name in ("gpt2", "qwen3"))
    assert len(gpt2("猫")) == 3 and len(gpt2("cat")) == 1
    assert load("gpt2").tokenize("er")[0].rank < load("gpt2").tokenize("ow")[0].rank
    assert (len(gpt2("lower")), len(gpt2("lowest"))) == (1, 2)
    merges, _ = slow_training("the cat, the hat, the mat", 4)
    assert merges[0] == (b"t", b"h", 3) and (b"a", b"t", 3) in merges and (b"the", b" ", 3) in merges
    assert len(gpt2(" strawberry")) == 1 and len(gpt2(" s t r a w")) == 5
    assert (
        len(gpt2("47")) == 1 and len(qwen("1234567")) == 7 and gpt2("1234567") != gpt2("1") + gpt2("234") + gpt2("567")
    )
    assert all(len(letter.encode()) == 3 for letter in "สวัสดีตอนเช้าसुप्रभात")
    assert len(gpt2(" SolidGoldMagikarp")) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("## Answer", "## Reply"), "## Answer"),
        (('families = ["gpt2"]', 'families = ["o200k"]'), "bundled"),
        (("{{count", "{{guess"), "not a figure"),
        (("title =", "name ="), "head"),
    ],
)
def test_a_teachers_mistakes_are_named(tmp_path, change, message):
    (path := tmp_path / "own.md").write_text(
        (sources.ROOT / "data/lessons/1-bytes.md").read_text("utf-8").replace(*change), "utf-8"
    )
    with pytest.raises(TokviewError, match=f"own.md.*{message}"):
        read_lesson(path)
