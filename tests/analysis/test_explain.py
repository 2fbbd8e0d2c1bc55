"""Traces of single pieces."""

import pytest
from hypothesis import given

from inspector.analysis.explain.trace import Explanation, parting_step, trace_piece
from tests.support import families, oracles, texts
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
