"""Which family a list of ids most likely came from.

This is a heuristic. Ids from the right family are all in range, encode back to themselves, and read like text. In the
wrong family they are a random draw from the vocabulary: scraps of words, mixed scripts and broken characters.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from inspector.analysis.decode.framing import unpadded
from inspector.analysis.decode.ids import Decoded, DecodedId, IdKind, decode_ids
from inspector.analysis.decode.paste import IdRow
from inspector.analysis.decode.pieces import disagreements
from inspector.engine.tokenizer import Tokenizer

_IDS_SAMPLED = 400

# The three measures of the text, whose weights add up to 1.
_ROUND_TRIP_WEIGHT = 0.2
_PAIRS_WEIGHT = 0.4
_WORDS_WEIGHT = 0.4
# One broken pair or one unknown id tells much, so these shares are raised to a power: 0.9 cubed is only 0.73.
_PAIRS_POWER = 2
_KNOWN_IDS_POWER = 3

# A text with no words is no evidence either way.
_WORDLIKENESS_OF_NO_WORDS = 0.5
# Outside ASCII even a real word takes many tokens. Up to this many for each character is normal.
_TOKENS_PER_CHARACTER = 0.6

# The good signs are the family's opening token, its closing token, and a character completed across ids.
_GOOD_SIGNS = 3
# Each good sign that is missing, and each bad sign, multiplies the score by this.
_DOUBT_FACTOR = 0.88
_MOST_DOUBTS = 12
# A family that closes every text is a little less likely than one that has no closing token to show.
_CLOSING_TOKEN_HANDICAP = 0.1

_REPLACEMENT_CHARACTER = "\ufffd"
_WORD = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]+|[\p{L}\p{M}]+")
# Chinese is left out, since real text sets it right beside Latin.
_OTHER_SCRIPT = r"[\p{L}--\p{Latin}--\p{Han}]"
_ODDITIES = (
    # Words of two scripts, run together.
    rf"\p{{Latin}}{_OTHER_SCRIPT}",
    rf"{_OTHER_SCRIPT}\p{{Latin}}",
    # The inside of a word, with no word before it.
    r"\A##",
    # BERT's placeholders.
    r"\[unused",
)
_ODDITY = regex.compile("|".join(_ODDITIES), regex.V1)


class Guess(NamedTuple):
    tokenizer: Tokenizer
    # From 0 to 1.
    plausibility: float
    decoded: Decoded


def rank_families(tokenizers: Sequence[Tokenizer], ids: Sequence[int]) -> list[Guess]:
    """The most plausible family first."""
    return rank_readings({tokenizer: [IdRow(list(ids))] for tokenizer in tokenizers})


def rank_readings(readings: Mapping[Tokenizer, Sequence[IdRow]]) -> list[Guess]:
    """The same for the rows of a paste, as each family reads them."""
    # A byte-level family can encode any word, so it can judge the words that the others come up with.
    judges = [tokenizer for tokenizer in readings if tokenizer.spec.model.byte_level]
    guesses = []
    for tokenizer, rows in readings.items():
        decoded = decode_ids(tokenizer, _sample(tokenizer, rows))
        plausibility = _plausibility(tokenizer, decoded, judges) * _share_of_pieces_agreed(tokenizer, rows[0])
        guesses.append(Guess(tokenizer, plausibility, decoded))
    return sorted(guesses, key=lambda guess: guess.plausibility, reverse=True)


def _sample(tokenizer: Tokenizer, rows: Sequence[IdRow]) -> list[int]:
    sample: list[int] = []
    for row in rows:
        content = unpadded(tokenizer, row, is_in_batch=len(rows) > 1) or range(len(row.ids))
        sample += [id for id in row.ids[content.start : content.stop] if id >= 0]
        if len(sample) >= _IDS_SAMPLED:
            break
    return sample[:_IDS_SAMPLED]


def _share_of_pieces_agreed(tokenizer: Tokenizer, row: IdRow) -> float:
    """A log that prints each id's piece all but names its tokenizer."""
    pieces = row.pieces[:_IDS_SAMPLED]
    if not pieces:
        return 1
    return 1 - len(disagreements(tokenizer, row.ids, pieces)) / len(pieces)


def _plausibility(tokenizer: Tokenizer, decoded: Decoded, judges: Sequence[Tokenizer]) -> float:
    text = "".join(entry.emitted for entry in decoded.by_id if entry.kind is IdKind.TEXT)
    score = 0.0
    if decoded.differs_at is None:
        score += _ROUND_TRIP_WEIGHT
    score += _PAIRS_WEIGHT * _share_of_pairs_kept(decoded) ** _PAIRS_POWER
    score += _WORDS_WEIGHT * _wordlikeness(text, judges)

    share_known = len(decoded.known_ids) / max(len(decoded.by_id), 1)
    score *= share_known**_KNOWN_IDS_POWER

    doubts = _GOOD_SIGNS - _balance_of_signs(tokenizer, decoded, text)
    return score * math.pow(_DOUBT_FACTOR, min(doubts, _MOST_DOUBTS))


def _share_of_pairs_kept(decoded: Decoded) -> float:
    """How many neighbouring ids are neighbours again when the text is encoded. Chance neighbours tend to merge."""
    pairs = list(pairwise(decoded.known_ids))
    if not pairs:
        return 1
    reencoded_pairs = set(pairwise(decoded.reencoded))
    kept = [pair for pair in pairs if pair in reencoded_pairs]
    return len(kept) / len(pairs)


def _wordlikeness(text: str, judges: Sequence[Tokenizer]) -> float:
    words = _WORD.findall(text)
    if not words:
        return _WORDLIKENESS_OF_NO_WORDS
    return sum(_word_score(word, judges) for word in words) / len(words)


def _word_score(word: str, judges: Sequence[Tokenizer]) -> float:
    """A real word is one token to some judge, and scores 1. Scraps glued together take several in every judge."""
    counts = [len(judge.encode(f" {word}")) for judge in judges]
    fewest_tokens = min(counts, default=1)
    if word.isascii():
        return 1 / fewest_tokens
    return min(1, _TOKENS_PER_CHARACTER * len(word) / fewest_tokens)


def _balance_of_signs(tokenizer: Tokenizer, decoded: Decoded, text: str) -> float:
    """A good sign seldom happens by chance, and adds 1. A bad sign seldom happens in real text, and takes 1 away."""
    ids = tuple(decoded.known_ids)
    opening = tokenizer.spec.prefix_ids
    closing = tokenizer.spec.suffix_ids
    balance = 0.0
    if opening and ids[:1] == opening:
        balance += 1
    if closing and ids[-1:] == closing:
        balance += 1
    if closing:
        balance -= _CLOSING_TOKEN_HANDICAP
    if _completes_a_character(decoded.by_id):
        balance += 1

    broken_characters = text.count(_REPLACEMENT_CHARACTER)
    oddities = len(_ODDITY.findall(text))
    balance -= broken_characters + oddities
    placeholders = [entry for entry in decoded.by_id if _is_placeholder(entry)]
    return balance - len(placeholders)


def _completes_a_character(entries: Sequence[DecodedId]) -> bool:
    """Whether some id brings just the bytes that the id before it left missing."""
    for before, entry in pairwise(entries):
        if before.held and not entry.held and _REPLACEMENT_CHARACTER not in entry.emitted:
            return True
    return False


def _is_placeholder(entry: DecodedId) -> bool:
    """A special token with a number in it, such as [control_12], mostly just holds a slot for later."""
    return entry.kind is IdKind.SPECIAL and any(char.isdigit() for char in entry.bytes.decode())
