"""Questions about normalisers alone, which need no tokenizer."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from inspector.engine.patterns.known import literal
from inspector.engine.pipeline import rewriter_for
from inspector.engine.spec import Charsmap, Prepend, Replace, Rewrite, Unicode
from inspector.engine.stages.stage import Position
from inspector.engine.stages.trie import RuleTrie

# A character that no normaliser changes or joins to its neighbours.
INERT = "!"
# The first two planes of Unicode, less the surrogates, and the only letters beyond them that a Unicode form rewrites.
_CODE_POINTS_TRIED = (range(0xD800), range(0xE000, 0x20000), range(0x2F800, 0x2FB00))

_rewriter_for = lru_cache(maxsize=16)(rewriter_for)


def rewritten(step: Rewrite, text: str) -> str:
    """What one step makes of a stretch from the middle of a text."""
    new_text, _edits = _rewriter_for(step).rewrite(text, Position.MIDDLE)
    return new_text


def characters_written(steps: Sequence[Rewrite]) -> set[str]:
    """Every character that the steps can put out, and perhaps more.

    It starts with all characters, and follows them through each step. After lowercasing there is no `A` among them.
    If the next step replaces `ab` by `A`, there is one again.
    """
    characters = set(_all_characters())
    for step in steps:
        characters = _written_by(step, characters)
    return characters


def written_by_rules(step: Charsmap) -> set[str]:
    """All that the step puts out is these texts, end to end, and characters that have no rule."""
    return RuleTrie(step.blob).all_replacements().union(step.keep)


def _all_characters() -> Iterable[str]:
    return map(chr, chain(*_CODE_POINTS_TRIED))


def _written_by(step: Rewrite, incoming: set[str]) -> set[str]:
    match step:
        case Unicode(form="NFC" | "NFKC"):
            # These join characters, into any that is in their form: `A` and U+0301 make `Á`.
            return _each_alone(step, _all_characters())
        case Charsmap():
            # So can a rule, and what is on the list to keep passes as it is.
            return _each_alone(step, incoming).union(*written_by_rules(step))
        case Replace():
            # Only a pattern that is one plain character is sure to take it away wherever it stands.
            missing = incoming - _each_alone(step, incoming)
            removed = {char for char in missing if literal(char) == step.pattern}
            return (incoming - removed).union(step.content)
        case Prepend():
            return incoming.union(step.text)
        case _:
            return _each_alone(step, incoming)


def _each_alone(step: Rewrite, characters: Iterable[str]) -> set[str]:
    return set(rewritten(step, INERT + INERT.join(characters) + INERT))
