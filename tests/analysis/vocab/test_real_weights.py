"""Under-trained tokens in real models. Of each, only the embedding tensor is downloaded."""

import pytest

from inspector.analysis.vocab.audit import Status, audit_of
from inspector.analysis.vocab.training import Reference, RowMeasure, stored_scores
from inspector.analysis.vocab.training.scoring import score_weights
from inspector.catalog.weights.sources import find_weights
from tests.support import sources

# From Sander Land and Max Bartolo's report on GPT-2: github.com/cohere-ai/magikarp, commit 0d466b27,
# results/reports_mini/openai_community_gpt2.md. They prompted the model, and it gave each of these tokens a
# probability under 0.01.
MAGIKARP_VERIFIED = {
    *(40241, 30905, 39752, 40240, 30898, 45544, 36173, 30212, 42089, 30897, 30208, 23090, 37574),
    *(31573, 14827, 42066, 9364, 39749, 39142, 39714, 40219, 30899, 13150, 17629, 39655),
}
# The report lists single bytes and parts of characters apart, by their indicator alone.
MAGIKARP_BYTES = {124, 125, 153, *range(177, 198), *range(199, 220), 221}
MAGIKARP_FRAGMENTS = {39820, 33434}
# Its cosine distances for three tokens, whose median over the vocabulary is about 0.53.
MAGIKARP_INDICATORS = {37574: 0.036516, 42066: 0.135858, 39655: 0.199313}


def from_the_hub(name):
    # This skips if the repo is out of reach.
    sources.hub_file(name)
    weights = find_weights(f"hf.co/{sources.REPOS[name]}")
    return weights, score_weights(sources.load(weights.tokenizer_name), weights)


def test_gpt2s_candidates_are_among_those_that_magikarp_verifies():
    tokenizer = sources.load("gpt2")
    scores = stored_scores(tokenizer)
    single_bytes = {id for id in scores.candidates if len(tokenizer.vocabulary.bytes_of(id)) == 1}
    fragments = set(audit_of(tokenizer).ids_with(Status.FRAGMENT)) & set(scores.candidates)
    whole = set(scores.candidates) - single_bytes - fragments
    assert len(whole) == 15 and whole <= MAGIKARP_VERIFIED
    assert len(single_bytes) == 45 and single_bytes <= MAGIKARP_BYTES
    assert fragments <= MAGIKARP_FRAGMENTS
    for id, indicator in MAGIKARP_INDICATORS.items():
        assert scores.score(id) == pytest.approx(indicator / 0.53, abs=0.005)


def test_the_nitrome_is_under_trained_in_gpt2_and_solid_gold_magikarp_is_not():
    tokenizer = sources.load("gpt2")
    scores = stored_scores(tokenizer)
    nitrome, magikarp = tokenizer.encode(" TheNitrome SolidGoldMagikarp")
    assert scores.is_candidate(nitrome)
    assert not scores.is_candidate(magikarp) and scores.score(magikarp) == pytest.approx(0.75, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "number_type"), [("gpt2", "F32"), ("smollm2", "BF16")])
def test_the_shipped_scores_are_those_of_the_makers_weights(name, number_type):
    weights, scores = from_the_hub(name)
    shipped = stored_scores(sources.load(name))
    assert weights.embeddings.input.number_type == number_type and scores.is_tied
    assert (scores.model, set(scores.candidates)) == (shipped.model, set(shipped.candidates))
    # Another processor may round otherwise.
    assert max(abs(ours - theirs) for ours, theirs in zip(scores.steps, shipped.steps, strict=True)) <= 2


def test_smollm2s_chat_tokens_score_low_and_are_no_candidates():
    tokenizer = sources.load("smollm2")
    scores = stored_scores(tokenizer)
    end_of_turn, glitch = tokenizer.encode("<|im_end|>swigfaiss")
    assert scores.reference is Reference.DUPLICATES
    assert end_of_turn in scores.low_added and not scores.is_candidate(end_of_turn)
    assert scores.is_candidate(glitch)


@pytest.mark.slow
def test_in_untied_flan_t5_the_candidates_are_just_the_slots_that_the_audit_proves_dead():
    weights, scores = from_the_hub("flan-t5")
    dead = audit_of(sources.load(weights.tokenizer_name)).ids_with(Status.SHADOWED)
    assert not scores.is_tied and scores.measure is RowMeasure.LENGTH and len(scores.padding) == 28
    assert len(dead) == 2 and sorted(scores.candidates) == dead
