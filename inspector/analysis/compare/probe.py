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
# A Gothic letter, which no vocabulary has a slot for.
_RARE = "\U00010348"
_SPACES_IN_A_RUN = 16
_NUMBER_LENGTHS = range(3, 11)
_NUMBERS_OF_EACH_LENGTH = 12
_SEED = 47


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


def probe(tokenizer: Tokenizer) -> Probe:
    digit_counts = [_digits_in_each_token(tokenizer, number) for number in _numbers()]
    merges_digits = any(max(counts, default=1) > 1 for counts in digit_counts)
    return Probe(
        digits=_digit_grouping(digit_counts) if merges_digits else "one at a time",
        merges_digits=merges_digits,
        leading_space=_leading_space(tokenizer),
        whitespace_runs=_whitespace_runs(tokenizer),
        case="folded" if _same_ids(tokenizer, "Hello", "hello") else "kept",
        normalisation=_normalisation(tokenizer),
        unknown_bytes=_unknown_bytes(tokenizer),
        lossless=all(tokenizer.decode(tokenizer.encode(text)) == text for text in _HARD_TEXTS),
        bos=_frame(tokenizer),
    )


def _token_bytes(tokenizer: Tokenizer, text: str) -> list[bytes]:
    return [token.bytes for token in tokenizer.tokenize(text)]


def _same_ids(tokenizer: Tokenizer, first: str, second: str) -> bool:
    return tokenizer.encode(first) == tokenizer.encode(second)


def _numbers() -> list[int]:
    """Every number of two digits, and some longer ones."""
    chance = random.Random(_SEED)
    numbers = list(range(10, 100))
    for length in _NUMBER_LENGTHS:
        for _ in range(_NUMBERS_OF_EACH_LENGTH):
            numbers.append(chance.randrange(10 ** (length - 1), 10**length))
    return numbers


def _digits_in_each_token(tokenizer: Tokenizer, number: int) -> list[int]:
    counts = []
    for data in _token_bytes(tokenizer, f"x {number}"):
        digits = [byte for byte in data if byte in b"0123456789"]
        if digits:
            counts.append(len(digits))
    return counts


def _digit_grouping(digit_counts: list[list[int]]) -> str:
    if all(_cuts_after_every_third(counts) for counts in digit_counts):
        return "threes, left to right"
    if all(_cuts_after_every_third(counts[::-1]) for counts in digit_counts):
        return "threes, right to left"
    return "irregular, by merges"


def _cuts_after_every_third(counts: list[int]) -> bool:
    """A three may be cut further, where the vocabulary lacks it."""
    cuts = set(accumulate(counts))
    return cuts.issuperset(range(3, sum(counts), 3))


def _leading_space(tokenizer: Tokenizer) -> str:
    alone = b"".join(_token_bytes(tokenizer, "the"))
    if alone.startswith(b" "):
        return "joins word; added"
    after_a_space = _token_bytes(tokenizer, "a the")
    if b" " not in b"".join(after_a_space):
        return "dropped"
    if b" " in after_a_space:
        return "own token"
    return "joins word"


def _whitespace_runs(tokenizer: Tokenizer) -> str:
    text = "a" + " " * _SPACES_IN_A_RUN + "b"
    if _same_ids(tokenizer, "a b", text):
        return "collapsed"
    blanks = [data for data in _token_bytes(tokenizer, text) if not data.strip()]
    noun = "token" if len(blanks) == 1 else "tokens"
    return f"{_SPACES_IN_A_RUN} spaces: {len(blanks)} {noun}"


def _normalisation(tokenizer: Tokenizer) -> str:
    if _same_ids(tokenizer, "café", "cafe"):
        return "strips accents"
    if _same_ids(tokenizer, "ﬁne Ａ", "fine A"):
        return "NFKC"
    if _same_ids(tokenizer, "café", unicodedata.normalize("NFD", "café")):
        return "NFC"
    return "none"


def _unknown_bytes(tokenizer: Tokenizer) -> str:
    rare_ids = tokenizer.encode(_RARE)
    if tokenizer.spec.model.unknown_id in rare_ids:
        return "unknown token"
    ascii_characters = map(chr, range(128))
    for character in (*ascii_characters, _RARE):
        if not character.isspace() and tokenizer.tokenize(character).dropped:
            return "some dropped"
    if any(id in tokenizer.vocabulary.fallback_bytes for id in rare_ids):
        return "byte fallback"
    return "all have slots"


def _frame(tokenizer: Tokenizer) -> str:
    """What `add_special` puts around a text, as in "[CLS] … [SEP]"."""
    names = []
    for token in tokenizer.tokenize("a", add_special=True):
        if not token.bytes.strip():
            continue
        if token.start < token.end:
            names.append("…")
        else:
            names.append(token.bytes.decode(errors="replace"))
    if len(names) > 1:
        return " ".join(names)
    return "none"
