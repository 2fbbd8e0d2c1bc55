r"""Where the libraries that run split patterns disagree. The same text means different things to each:

`\p{N}{1,3}+` is possessive for tiktoken and a repeat of a repeat for Oniguruma, and `$` ends the text for one and a
line for the other.
"""

from collections.abc import Mapping
from typing import NamedTuple

from inspector.engine.patterns.tree import Anchor, Landmark
from inspector.engine.spec import Dialect

# Oniguruma's word characters leave out the two joiners and, outside brackets, take in ² and ½ and their like.
_WORD_IN_BRACKETS = r"[\w--[\u200c\u200d]]"
_WORD = rf"[{_WORD_IN_BRACKETS}\xb2\xb3\xb9\xbc-\xbe]"
_WORD_EDGE = f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))"

_TEXT_ANCHORS = {
    "^": Anchor(r"\A", Landmark.START),
    "$": Anchor(r"\Z", Landmark.END),
    r"\A": Anchor(r"\A", Landmark.START),
    r"\z": Anchor(r"\Z", Landmark.END),
    r"\Z": Anchor(r"(?=\n?\Z)", Landmark.LAST_LINE_END),
    r"\b": Anchor(r"\b", Landmark.WORD_EDGE),
    r"\B": Anchor(r"\B", Landmark.WORD_EDGE),
}
LINE_ANCHORS = {
    "^": Anchor(r"(?:\A|(?<=\n)(?!\Z))", Landmark.START),
    "$": Anchor(r"(?m:$)", Landmark.END),
}
_ONIGURUMA_WORD_EDGES = {
    r"\b": Anchor(_WORD_EDGE, Landmark.WORD_EDGE),
    r"\B": Anchor(f"(?!{_WORD_EDGE})", Landmark.WORD_EDGE),
}


class Syntax(NamedTuple):
    """The defaults are what most dialects do. The strings are patterns, for reading a pattern with."""

    unicode_version: str
    anchors: Mapping[str, Anchor] = _TEXT_ANCHORS
    # Whether the flag `m` lets a dot match a line end, as `s` does elsewhere.
    m_means_s: bool = False
    # Escapes such as \d that mean something else than they do to `regex`: anywhere, and outside brackets.
    classes: Mapping[str, str] = {}
    classes_outside_brackets: Mapping[str, str] = {}
    posix_classes_are_ascii: bool = True
    # A dialect that has these also lets brackets nest.
    set_operators: str | None = None
    range_dash: str = r"-(?![\]\[])"
    # The signs that can make {1,3} and {3} lazy or possessive. Any other sign there repeats the repeat.
    greed_after_range: str | None = "[?+]"
    greed_after_count: str | None = "[?+]"


SYNTAX_OF: dict[Dialect, Syntax] = {
    "oniguruma": Syntax(
        unicode_version="16",
        anchors=_TEXT_ANCHORS | LINE_ANCHORS | _ONIGURUMA_WORD_EDGES,
        m_means_s=True,
        classes={
            r"\h": "[0-9a-fA-F]",
            r"\H": "[^0-9a-fA-F]",
            r"\w": _WORD_IN_BRACKETS,
            r"\W": f"[^{_WORD_IN_BRACKETS}]",
        },
        classes_outside_brackets={r"\w": _WORD, r"\W": f"[^{_WORD}]"},
        posix_classes_are_ascii=False,
        set_operators="&&",
        greed_after_range=r"\?",
        greed_after_count=None,
    ),
    "tiktoken": Syntax(
        unicode_version="16",
        set_operators="&&|--|~~",
        # Two dashes are an operator.
        range_dash=r"-(?![\]\[-])",
    ),
    "llama.cpp": Syntax(
        unicode_version="15.1",
        # It matches with the C++ library, whose own classes are ASCII.
        classes={r"\d": "[0-9]"},
    ),
}
