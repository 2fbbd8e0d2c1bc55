"""What the proofs have to know about the way from a text to the model."""

from collections.abc import Iterable, Sequence

from inspector.analysis.vocab.audit.fragments import stretch_of
from inspector.engine.spec import Bpe, Prepend, Replace, Rewrite, Spec, Split, Step, Strip, Unigram
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.common import UNMARK_SPACES


def rewrites_among(steps: Iterable[Step]) -> list[Rewrite]:
    return [step for step in steps if not isinstance(step, Split)]


def only_writes_spaces(step: Step) -> bool:
    """If so, a stretch without spaces that comes out of the step also went in."""
    match step:
        case Prepend(text=" ") | Replace(content=" ") | Strip() | Split():
            return True
        case _:
            return False


def text_before(rewrites: Sequence[Rewrite], text: str) -> str | None:
    """The part of a slot's text that must have been there before some rewrites, or None if that is not known.

    They may have put a space in front; what else they might do is not worth following.
    """
    if not rewrites:
        return text
    rest = text.removeprefix(" ")
    if not rest or " " in rest or not all(map(only_writes_spaces, rewrites)):
        return None
    return rest


def may_leave_space_marks(spec: Spec, steps: Sequence[Step]) -> bool:
    """Whether a text can still hold ▁ after these steps. The proofs read a slot's ▁ as a space, and would miss it."""
    if not spec.model.space:
        return False
    for step in reversed(steps):
        if step == UNMARK_SPACES:
            return False
        if not only_writes_spaces(step):
            return True
    return True


def cuts_characters(spec: Spec) -> bool:
    """Whether a piece can start or end inside a character."""
    return any(isinstance(step, Split) and step.on_spelling for step in spec.splits)


def has_every_byte(tokenizer: Tokenizer) -> bool:
    """Whether each byte that a text can hold has a slot. GPT-NeoX has none for c0, but no text holds that."""
    model = tokenizer.spec.model
    if not model.byte_level and not model.byte_fallback:
        return False
    return not any(stretch_of(chr(byte)) for byte in tokenizer.vocabulary.bytes_without_slot)


def may_meet_unknown_text(tokenizer: Tokenizer) -> bool:
    model = tokenizer.spec.model
    takes_any_bytes = isinstance(model, Bpe | Unigram) and not model.continuing and not model.word_end
    return not takes_any_bytes or not has_every_byte(tokenizer)


def drops_text_first(tokenizer: Tokenizer) -> bool:
    """Whether text with no slot is dropped before merging. Then `a?b` can give `ab`, though no step ever saw `ab`."""
    merges = tokenizer.vocabulary.merges
    if merges is None or not merges.model.drop_before_merging:
        return False
    model = merges.model
    # With `##`, a byte needs a second slot for the inside of a word.
    return bool(model.continuing) or not has_every_byte(tokenizer)
