"""Traces of single pieces."""

import pytest
from hypothesis import given

from inspector.analysis.explain.trace import Explanation, parting_move, trace_piece
from inspector.analysis.explain.walkthrough import walk_through
from tests.support import families, oracles, texts
from tests.support.command import tokview
from tests.support.sources import load


def traces(tokenizer, text):
    return [trace_piece(tokenizer, piece) for piece in Explanation(tokenizer, text).pieces]


def replayed_symbols(work):
    """Make each merge by hand, and check that it is the leftmost of those with the lowest rank."""
    symbols = list(work.symbols)
    for moves, made in enumerate(work.merges):
        ranks = work.state_after(moves).ranks
        lowest = min(rank for rank in ranks if rank is not None)
        assert made.rank == lowest
        assert made.at == ranks.index(lowest)
        assert symbols[made.at : made.at + 2] == [made.left, made.right]
        symbols[made.at : made.at + 2] = [made.left + made.right]
    assert all(rank is None for rank in work.state_after(work.move_count).ranks)
    return symbols


@pytest.mark.parametrize("name", ["gpt2", "qwen3", "smollm2", "mistral-v3"])
@given(text=texts.mixed_text())
@pytest.mark.slow
def test_replaying_the_merges_arrives_at_the_references_ids(name, text):
    tokenizer = load(name)
    id_of_byte = {byte: id for id, byte in tokenizer.vocabulary.fallback_bytes.items()}
    ids = []
    for trace in traces(tokenizer, text):
        for symbol in replayed_symbols(trace.work):
            id = trace.work.id_of(symbol)
            if id is None:
                ids += [id_of_byte[byte] for byte in symbol.encode()]
            else:
                ids.append(id)
    oracle, _ = oracles.for_family(name)
    assert ids == oracle(text)


def work_without_unknowns(name, text):
    """Also checks that the traces' ids, taken together, are the reference's."""
    works = [trace.work for trace in traces(load(name), text)]
    oracle, _ = oracles.for_family(name)
    assert [id for work in works for id in work.ids] == oracle(text)
    return [work for work in works if load(name).spec.model.unknown_id not in work.ids]


@given(text=texts.mixed_text())
def test_the_best_path_has_the_score_of_the_ids(text):
    for work in work_without_unknowns("t5", text):
        best = work.best_paths(len(work.symbols))[0]
        assert best.score == pytest.approx(sum(map(load("t5").vocabulary.score, work.ids)))


@given(text=texts.mixed_text())
def test_the_longest_matches_are_the_ids(text):
    for work in work_without_unknowns("bert", text):
        assert [attempt.id for attempt in work.matches] == work.ids


def test_a_piece_that_lookup_decides():
    [trace] = traces(families.tokenizer("llama3"), " Việt")
    assert trace.work.decided_by_lookup
    assert trace.work.ids == [101798]
    assert len(trace.work.merged_ids) > 1


@pytest.mark.slow
def test_a_piece_whose_slot_is_dead():
    [trace] = traces(families.tokenizer("qwen3.5"), "俱乐部")
    assert not trace.work.decided_by_lookup
    assert trace.work.unreached_id == 104328


def test_the_branch_that_cut_each_piece():
    explanation = Explanation(load("smollm2"), "it's 7")
    by_digits, by_pattern = zip(*map(explanation.branches, explanation.pieces))
    assert by_pattern == (r" ?\p{L}+", "'s", r"\s+(?!\S)", r" ?\p{N}+")
    assert [branch is None for branch in by_digits] == [True, True, True, False]


def test_where_two_families_part():
    [qwen] = traces(load("qwen3"), " strawberry")
    [tekken] = traces(load("tekken"), " strawberry")
    assert parting_move(qwen, qwen) is None
    at = parting_move(qwen, tekken)
    assert qwen.bytes_after(at - 1) == tekken.bytes_after(at - 1)
    assert qwen.bytes_after(at) != tekken.bytes_after(at)


def test_a_walkthrough_traces_each_piece_once_and_counts_what_it_leaves_out():
    text = "".join(f" {number} {number}" for number in range(205))
    walkthrough = walk_through(Explanation(load("gpt2"), text), add_special=False)
    assert [trace.piece.text for trace in walkthrough.traces] == [f" {number}" for number in range(200)]
    assert walkthrough.left_out == 5


@pytest.mark.slow
def test_long_pieces_are_fewer_and_their_rows_show_only_what_is_near_each_merge():
    text = " ".join(letter * 4000 for letter in "aexo")
    shown = tokview("explain", "-m", "gpt2", text).out
    assert "…and 1 more pieces" in shown and "…" + "aa" in shown.replace("│", "")
    assert len(shown) < 200 * len(text)
