"""What decides which token a model prefers: a merge rank, or a score."""

from inspector.engine.tokenizer import Tokenizer


def priority_name(tokenizer: Tokenizer) -> str:
    """What `priority_text` gives for this family."""
    return "score" if tokenizer.spec.model.scores else "rank"


def priority_text(tokenizer: Tokenizer, id: int) -> str:
    """The merge rank, or the score where a model has no ranks."""
    rank = tokenizer.vocabulary.rank(id)
    if rank is not None:
        return str(rank)
    score = tokenizer.vocabulary.score(id)
    if score is None:
        return "–"
    if score % 1 == 0:
        return f"{score:.0f}"
    return f"{score:.2f}"
