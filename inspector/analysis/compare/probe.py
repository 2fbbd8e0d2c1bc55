"""How a tokenizer behaves, found by running it."""

import random
import unicodedata
from itertools import accumulate
from typing import NamedTuple

from inspector.engine.tokenizer import Tokenizer

_HARD_TEXTS = (
    "Hello, World!",
    "  two  spaces \n\tand a tab\r\n",
    "e\u0301 ﬁ ＡＢ",
    "日本語 😀 \U00010348",
    "\0\x04\x1b\x7f",
)
_RARE = "\U00010348"


class Probe(NamedTuple):
    digits: str
    merges_digits: bool
    leading_space: str
    whitespace_runs: str
    case: str
    normalisation: str
    unknown_bytes: str
    lossless: bool
    bos: str


def _pieces(tokenizer: Tokenizer, text: str) -> list[bytes]:
    return [token.bytes for token in tokenizer.tokenize(text)]


def _same_ids(tokenizer: Tokenizer, first: str, second: str) -> bool:
    return tokenizer.encode(first) == tokenizer.encode(second)


def _digits(tokenizer: Tokenizer) -> tuple[str, bool]:
    chance = random.Random(47)
    numbers = [
        *map(str, range(10, 100)),
        *(str(chance.randrange(10 ** (n - 1), 10**n)) for n in range(3, 11) for _ in range(12)),
    ]
    counts = ([sum(map(b"0123456789".__contains__, data)) for data in _pieces(tokenizer, f"x {n}")] for n in numbers)
    groups = [list(filter(None, sizes)) for sizes in counts]
    if all(max(sizes, default=1) == 1 for sizes in groups):
        return "one at a time", False
    for direction, step in (("left to right", 1), ("right to left", -1)):
        if all(set(range(3, sum(sizes), 3)) <= set(accumulate(sizes[::step])) for sizes in groups):
            return f"threes, {direction}", True
    return "irregular, by merges", True


def _leading_space(tokenizer: Tokenizer) -> str:
    bare, spaced = _pieces(tokenizer, "the"), _pieces(tokenizer, "a the")
    if bare[:1] and bare[0].startswith(b" "):
        return "joins word; added"
    if b" " not in b"".join(spaced):
        return "dropped"
    return "own token" if b" " in spaced else "joins word"


def _whitespace_runs(tokenizer: Tokenizer) -> str:
    if _same_ids(tokenizer, "a b", "a" + " " * 16 + "b"):
        return "collapsed"
    count = sum(not data.strip() for data in _pieces(tokenizer, "a" + " " * 16 + "b"))
    return f"16 spaces: {count} token{'s' * (count != 1)}"


def _normalisation(tokenizer: Tokenizer) -> str:
    if _same_ids(tokenizer, "café", "cafe"):
        return "strips accents"
    if _same_ids(tokenizer, "ﬁne Ａ", "fine A"):
        return "NFKC"
    return "NFC" if _same_ids(tokenizer, "café", unicodedata.normalize("NFD", "café")) else "none"


def _unknown_bytes(tokenizer: Tokenizer) -> str:
    rare = tokenizer.encode(_RARE)
    if tokenizer.spec.model.unknown_id in rare:
        return "unknown token"
    if any(tokenizer.tokenize(char).dropped for char in (*map(chr, range(128)), _RARE) if not char.isspace()):
        return "some dropped"
    return "byte fallback" if not tokenizer.vocabulary.fallback_bytes.keys().isdisjoint(rare) else "all have slots"


def probe(tokenizer: Tokenizer) -> Probe:
    digits, merges_digits = _digits(tokenizer)
    names = [
        "…" if token.start < token.end else token.bytes.decode(errors="replace")
        for token in tokenizer.tokenize("a", add_special=True)
        if token.bytes.strip()
    ]
    return Probe(
        digits=digits,
        merges_digits=merges_digits,
        leading_space=_leading_space(tokenizer),
        whitespace_runs=_whitespace_runs(tokenizer),
        case="folded" if _same_ids(tokenizer, "Hello", "hello") else "kept",
        normalisation=_normalisation(tokenizer),
        unknown_bytes=_unknown_bytes(tokenizer),
        lossless=all(tokenizer.decode(tokenizer.encode(text)) == text for text in _HARD_TEXTS),
        bos=" ".join(names) if len(names) > 1 else "none",
    )
