import pytest

from tests.fuzz.targets import TARGETS, seeds


@pytest.mark.parametrize("target", TARGETS)
def test_undamaged_seeds_are_read(target):
    """Fuzzing accepts a refusal, so it would prove nothing of a parser that refused everything."""
    outcomes = {TARGETS[target](seed) for seed in seeds(target)}
    assert outcomes == {"read"}
