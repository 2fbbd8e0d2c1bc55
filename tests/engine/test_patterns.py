"""Classes mean what they mean to Oniguruma, for every character."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Regex, normalizers

from inspector.engine.patterns.known import PATTERNS, TOTAL_PATTERNS
from inspector.engine.patterns.matcher import Matcher, matcher_for
from inspector.engine.spec import Pattern

CHARACTERS = "".join(
    map(chr, (*range(0x4E10), *range(0x9FF0, 0xAC10), *range(0xF900, 0x20010), *range(0x32380, 0x32400)))
)
CLASSES = [
    r"\w",
    r"[\w]",
    r"\W",
    r"[^\W]",
    r"\d",
    r"\s",
    r"\p{Han}",
    r"\P{L}",
    r"\p{Lu}",
    r"(?i:[a-z])",
    r"(?i:s)",
    ".",
    r"\b.",
]
CLASSES += [
    f"[[:{name}:]]"
    for name in ("alpha", "alnum", "digit", "lower", "upper", "punct", "space", "cntrl", "xdigit", "^alpha")
]


@pytest.mark.slow
@pytest.mark.parametrize("source", CLASSES)
def test_class(source):
    left_over = "".join(Matcher(Pattern(source)).parts(CHARACTERS)[0::2])
    assert set(left_over) ^ set(normalizers.Replace(Regex(source), "").normalize_str(CHARACTERS)) == set()


@pytest.mark.slow
@pytest.mark.parametrize("pattern", sorted(TOTAL_PATTERNS, key=lambda pattern: pattern.source))
def test_a_total_pattern_matches_every_character(pattern):
    assert "".join(Matcher(pattern).matches(CHARACTERS + " \n x ")) == CHARACTERS + " \n x "


@pytest.mark.parametrize("name", PATTERNS)
@given(st.text(st.sampled_from("aAsSlL'1 \t\r\n/.") | st.characters(max_codepoint=127), max_size=30))
def test_the_ascii_twin_matches_alike(name, text):
    matcher = matcher_for(PATTERNS[name])
    assert matcher._ascii_twin.findall(text) == matcher._current.findall(text)
