"""What decides which token a model prefers. Files state it in three ways, whose numbers cannot be compared.

The first merge of GPT-2 and of Qwen3 each makes token 256. GPT-2's file lists merges, so its rank is 0. Qwen3's lists
tokens, the 256 bytes first, so its rank is 256. A SentencePiece model gives each token a score instead.
"""

from enum import StrEnum

from inspector.engine.spec import Bpe
from inspector.engine.tokenizer import Tokenizer

NO_PRIORITY = "–"
# From here on a score is written with an exponent. Mistral gives its runs of spaces -1e9, so that they merge last.
_HUGE_SCORE = 1_000_000


class Priority(StrEnum):
    MERGE = "merge rank"
    TOKEN = "token rank"
    SCORE = "score"
    NONE = "no rank"


_MEANINGS = {
    Priority.MERGE: "its merge's place in the list of merges; the lowest goes first",
    Priority.TOKEN: "its place in the rank file, bytes included; the lowest goes first",
    Priority.SCORE: "the highest goes first",
}
_UNIGRAM_MEANING = "a log probability; the cut with the highest sum wins"


def priority_name(tokenizer: Tokenizer) -> Priority:
    """What `priority_text` gives for this family."""
    model = tokenizer.spec.model
    if model.scores:
        return Priority.SCORE
    if not isinstance(model, Bpe):
        return Priority.NONE
    return Priority.TOKEN if model.merges is None else Priority.MERGE


def priority_text(tokenizer: Tokenizer, id: int) -> str:
    """The rank, or the score where a model has no ranks."""
    rank = tokenizer.vocabulary.rank(id)
    if rank is not None:
        return str(rank)
    score = tokenizer.vocabulary.score(id)
    if score is None:
        return NO_PRIORITY
    if abs(score) >= _HUGE_SCORE:
        return f"{score:.3g}".replace("e+0", "e")
    if score % 1 == 0:
        return f"{score:.0f}"
    return f"{score:.2f}"


def priority_notes(tokenizer: Tokenizer, id: int) -> list[str]:
    """The number with its name, and what that means. Nothing for a token that has none."""
    text = priority_text(tokenizer, id)
    if text == NO_PRIORITY:
        return []
    name = priority_name(tokenizer)
    meaning = _MEANINGS[name] if tokenizer.vocabulary.has_merges else _UNIGRAM_MEANING
    return [f"{name} {text}", meaning]
