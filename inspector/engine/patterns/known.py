"""The split patterns that many tokenizers share. They are known to run in linear time."""

from inspector.engine.spec import Pattern

_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
# A word takes the one space or symbol before it.
_LEAD = r"[^\r\n\p{L}\p{N}]?"
# Blanks up to a line end; else a run of them, less the last if a word can take that.
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_SYMBOLS = r" ?[^\s\p{L}\p{N}]+[\r\n]*"
_SYMBOLS_AND_SLASHES = r" ?[^\s\p{L}\p{N}]+[\r\n/]*"


def _any_of(*branches: str) -> str:
    return "|".join(branches)


def _cased_words(ending: str = "", within: str = "") -> str:
    """Words that end where a capital follows a small letter. `within` narrows the classes of letters."""
    upper = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}" + within + "]"
    lower = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}" + within + "]"
    with_small_letters = f"{_LEAD}{upper}*{lower}+{ending}"
    with_capitals = f"{_LEAD}{upper}+{lower}*{ending}"
    return _any_of(with_small_letters, with_capitals)


PATTERNS = {
    "gpt2": Pattern(r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"),
    "qwen3": Pattern(_any_of(_CONTRACTION, _LEAD + r"\p{L}+", r"\p{N}", _SYMBOLS, _SPACES)),
    "qwen3.5": Pattern(
        _any_of(_CONTRACTION, _LEAD + r"[\p{L}\p{M}]+", r"\p{N}", r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*", _SPACES)
    ),
    "llama3": Pattern(_any_of(_CONTRACTION, _LEAD + r"\p{L}+", r"\p{N}{1,3}", _SYMBOLS, _SPACES)),
    "cl100k": Pattern(
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
        r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
        "tiktoken",
    ),
    "o200k": Pattern(_any_of(_cased_words(_CONTRACTION + "?"), r"\p{N}{1,3}", _SYMBOLS_AND_SLASHES, _SPACES)),
    "tekken": Pattern(_any_of(_cased_words(), r"\p{N}", _SYMBOLS_AND_SLASHES, _SPACES)),
    "kimi-k2": Pattern(
        _any_of(r"[\p{Han}]+", _cased_words(_CONTRACTION + "?", r"&&[^\p{Han}]"), r"\p{N}{1,3}", _SYMBOLS, _SPACES)
    ),
    "three-digits": Pattern(r"\p{N}{1,3}"),
    "kanji-and-kana": Pattern("[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+"),
    "deepseek-v3": Pattern(
        "[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+"
        "| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+"
    ),
}
KNOWN_SOURCES = frozenset(pattern.source for pattern in PATTERNS.values())
_LEAVING_GAPS = {"three-digits", "kanji-and-kana", "deepseek-v3"}
# These match every character, so that their matches are all of the text.
TOTAL_PATTERNS = frozenset(pattern for name, pattern in PATTERNS.items() if name not in _LEAVING_GAPS)


def literal(text: str) -> Pattern:
    """A pattern that matches this text and nothing else."""
    return Pattern("".join(map(_literal_character, text)))


def _literal_character(char: str) -> str:
    if char.isalnum() or char in " ▁":
        return char
    return f"\\U{ord(char):08x}"
