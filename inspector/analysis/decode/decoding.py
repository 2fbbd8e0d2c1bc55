"""What a list of ids says, an id at a time, and which family it most likely came from."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from inspector.engine.tokenizer import Tokenizer

IGNORE_INDEX = -100
_SAMPLE = 400
_WORD = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]+|[\p{L}\p{M}]+")
# Words of two scripts run together, a word-inside mark with no word, and BERT's placeholders.
_ODDITY = regex.compile(r"(?V1)\p{Latin}[\p{L}--\p{Latin}--\p{Han}]|[\p{L}--\p{Latin}--\p{Han}]\p{Latin}|\A##|\[unused")


class DecodedId(NamedTuple):
    """`label` says why an id is not ordinary text. Without `bytes` it is not in the vocabulary at all."""

    id: int
    held: bytes
    bytes: bytes
    emitted: str
    label: str


class Decoded(NamedTuple):
    steps: list[DecodedId]
    text: str
    # What the text encodes to, and the first place where that is not the ids that were given.
    reencoded: list[int]
    differs_at: int | None

    @property
    def known_ids(self) -> list[int]:
        return [step.id for step in self.steps if step.bytes]


def first_difference(first: Sequence[int], second: Sequence[int]) -> int | None:
    shorter = None if len(first) == len(second) else min(len(first), len(second))
    return next((at for at, (a, b) in enumerate(zip(first, second)) if a != b), shorter)


def _label(tokenizer: Tokenizer, ids: Sequence[int], at: int) -> str:
    id, vocabulary = ids[at], tokenizer.vocabulary
    if id < 0:
        return "ignored label" if id == IGNORE_INDEX else "negative id"
    if id >= vocabulary.size:
        return f"past the vocabulary of {vocabulary.size:,}"
    if not vocabulary.bytes_of(id):
        return "empty slot"
    if not vocabulary.is_special(id):
        return ""
    content, roles = vocabulary.added[id].content, tokenizer.spec.roles
    is_pad = "pad" in content.lower() or (content == roles.get("pad_token") != roles.get("eos_token"))
    # Many models pad by repeating their end token.
    return "padding" if is_pad or (at and ids[at - 1] == id) else "special"


def decode_ids(tokenizer: Tokenizer, ids: Sequence[int]) -> Decoded:
    stream, steps = tokenizer.stream(), []
    for at, id in enumerate(ids):
        data = tokenizer.vocabulary.bytes_of(id) if 0 <= id < tokenizer.vocabulary.size else b""
        emitted = stream.add_token(id) if data else ""
        steps.append(DecodedId(id, stream.held, data, emitted, _label(tokenizer, ids, at)))
    text = "".join(step.emitted for step in steps) + stream.flush()
    known = [step.id for step in steps if step.bytes]
    # After a special token the tokenizer puts its dummy prefix back by itself.
    prefixes = tokenizer.spec.decoding.strip != "none"
    follows_special = [False, *(tokenizer.vocabulary.is_special(id) for id in known)]
    parts = (
        s.emitted.removeprefix(" " * (prefixes and after))
        for s, after in zip((s for s in steps if s.bytes), follows_special)
    )
    again = tokenizer.encode("".join(parts) if prefixes else text)
    return Decoded(steps, text, again, first_difference(known, again))


class Guess(NamedTuple):
    tokenizer: Tokenizer
    plausibility: float
    decoded: Decoded


def _plausibility(tokenizer: Tokenizer, decoded: Decoded, judges: Sequence[Tokenizer]) -> float:
    known, steps = decoded.known_ids, decoded.steps
    text = "".join(step.emitted for step in steps if not step.label)
    survivors = set(pairwise(decoded.reencoded))
    kept = sum(pair in survivors for pair in pairwise(known)) / (len(known) - 1) if len(known) > 1 else 1
    words = _WORD.findall(text)
    sizes = [min((len(judge.encode(f" {word}")) for judge in judges), default=1) for word in words]
    wordlike = sum(1 / size if word.isascii() else min(1, 0.6 * len(word) / size) for word, size in zip(words, sizes))
    score = 0.2 * (decoded.differs_at is None) + 0.4 * kept**2 + 0.4 * (wordlike / len(words) if words else 0.5)
    # Some things seldom happen by chance, and some seldom happen in real text.
    frame, ends = (tokenizer.spec.prefix_ids, tokenizer.spec.suffix_ids), (tuple(known[:1]), tuple(known[-1:]))
    signs = sum(bool(own) and own == found for own, found in zip(frame, ends)) - 0.1 * bool(frame[1])
    signs += any(before.held and not step.held and "\ufffd" not in step.emitted for before, step in pairwise(steps))
    signs -= text.count("\ufffd") + len(_ODDITY.findall(text))
    signs -= sum(step.label == "special" and any(map(str.isdigit, step.bytes.decode())) for step in steps)
    return float(score * (len(known) / max(len(steps), 1)) ** 3 * 0.88 ** min(3 - signs, 12))


def rank_families(tokenizers: Sequence[Tokenizer], ids: Sequence[int]) -> list[Guess]:
    """A heuristic: ids from the right family are all in range, encode back to themselves, and read like text."""
    sample = [id for id in ids if id >= 0][:_SAMPLE]
    judges = [tokenizer for tokenizer in tokenizers if tokenizer.spec.model.byte_level]
    readings = [(tokenizer, decode_ids(tokenizer, sample)) for tokenizer in tokenizers]
    guesses = [Guess(tokenizer, _plausibility(tokenizer, decoded, judges), decoded) for tokenizer, decoded in readings]
    return sorted(guesses, key=lambda guess: -guess.plausibility)
