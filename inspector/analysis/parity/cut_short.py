"""Finds out that the other side has only a part of the ids, or was given only the start of the text."""

from inspector.analysis.decode.difference import first_difference
from inspector.analysis.parity.reasons import Cause, Reason
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.vocabulary import Vocabulary

# A cut in the text changes only the tokens of the piece that it falls in.
_MOST_TOKENS_CHANGED = 64
# Tokens can spell a little more or less than the text that they stand for, as with a dummy prefix.
_BYTES_OF_SLACK = (0, -1, 1, -2, 2)
_CHARACTERS_QUOTED = 20


def cut_short(
    tokenizer: Tokenizer, text: str, theirs: list[int], specials: Specials, framing_ids: int, *, goes_on: bool
) -> Reason | None:
    """`theirs` is without BOS and EOS. An engine's limit counts those too, so `framing_ids` says how many there were.

    If the text `goes_on`, it is only the head of the whole, and where the whole ends is not known.
    """
    tokens = tokenizer.tokenize(text, specials=specials)
    ours = list(tokens.ids)
    at = first_difference(ours, theirs)
    if not theirs or at is None or at == len(ours):
        return None
    vocabulary = tokenizer.vocabulary
    kept = f"{len(theirs) + framing_ids:,}"
    if not goes_on:
        kept += f" of {len(ours) + framing_ids:,}"
    if at == len(theirs):
        # Where just the trailing whitespace is gone, it was hardly a limit that took it.
        if tokenizer.encode(text.rstrip(), specials=specials) == theirs:
            return None
        return Reason(Cause.CUT_SHORT, f"the other side is truncated: it has the first {kept} ids")
    is_our_end = not goes_on and ours[-len(theirs) :] == theirs
    if is_our_end and _spelled(vocabulary, ours[: -len(theirs)]).strip():
        return Reason(Cause.CUT_SHORT, f"the other side is truncated on the left: it has the last {kept} ids")

    their_rest = theirs[at:]
    if len(their_rest) > _MOST_TOKENS_CHANGED or not all(0 <= id < vocabulary.size for id in their_rest):
        return None
    data = text.encode()
    likely_end = tokens.starts[at] + len(_spelled(vocabulary, their_rest))
    for slack in _BYTES_OF_SLACK:
        head = data[: max(likely_end + slack, 0)].decode(errors="ignore")
        if text[len(head) :].strip() and tokenizer.encode(head, specials=specials) == theirs:
            return _text_cut_after(head)
    return None


def _spelled(vocabulary: Vocabulary, ids: list[int]) -> bytes:
    return b"".join(map(vocabulary.bytes_of, ids))


def _text_cut_after(head: str) -> Reason:
    place = f"at character {len(head):,}, “{head[-_CHARACTERS_QUOTED:]}”"
    if head.endswith(" "):
        why = "a space that would have joined the next word"
        return Reason(Cause.CUT_SHORT, f"the other side's text is cut after a trailing space, {place}: {why}")
    return Reason(Cause.CUT_SHORT, f"the other side's text is cut {place}")
