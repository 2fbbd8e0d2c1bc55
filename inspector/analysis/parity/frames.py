"""Takes BOS and EOS off the other side's ids, and says where they are missing, doubled or unasked for."""

from itertools import product
from typing import NamedTuple

from inspector.analysis.parity.reasons import Cause, Reason
from inspector.engine.spec import Spec

# For a tokenizer whose files do not say which token pads.
_USUAL_PAD_TOKENS = ("[PAD]", "<pad>", "<|pad|>")


class Unframed(NamedTuple):
    """Their ids for the text itself, and what was wrong with the ones around it."""

    body: list[int]
    reasons: list[Reason]


class _Edge(NamedTuple):
    """What may stand at one end of their ids, and what is wrong if it does."""

    ids: list[int]
    reasons: list[Reason]


def unframings(spec: Spec, theirs: list[int], *, add_special: bool) -> list[Unframed]:
    """Each way to read their ids as a start, a body and an end, the expected one first.

    The text itself may begin with BOS, so all are kept. If BOS is 1 and is expected, then [1, 1, 7] may be the body
    [1, 7] as it should be, or [1, 1, 7] with BOS missing, or [7] with BOS doubled.
    """
    starts = _edges(Cause.BOS, spec.prefix_ids, spec.role_ids("bos_token"), add_special=add_special)
    ends = _edges(Cause.EOS, spec.suffix_ids, spec.role_ids("eos_token"), add_special=add_special)
    found = []
    for start, end in product(starts, ends):
        body_end = len(theirs) - len(end.ids)
        body = theirs[len(start.ids) : body_end]
        if start.ids + body + end.ids == theirs:
            found.append(Unframed(body, start.reasons + end.reasons))
    return found


def without_padding(spec: Spec, theirs: list[int], ours: list[int]) -> Unframed:
    """Padding may stand at either end. A pad token that is also BOS or EOS, or is in our own ids, is left alone."""
    pads = set(spec.role_ids("pad_token"))
    pads |= {token.id for token in spec.added if token.content in _USUAL_PAD_TOKENS}
    pads -= {*spec.role_ids("bos_token"), *spec.role_ids("eos_token"), *spec.prefix_ids, *spec.suffix_ids}
    pads -= {*ours[:1], *ours[-1:], spec.model.unknown_id}
    start = 0
    end = len(theirs)
    while start < end and theirs[start] in pads:
        start += 1
    while start < end and theirs[end - 1] in pads:
        end -= 1
    if end - start in (0, len(theirs)):
        return Unframed(theirs, [])
    return Unframed(theirs[start:end], [Reason(Cause.PADDING, f"the other side is padded to {len(theirs):,} ids")])


def _edges(cause: Cause, own_ids: tuple[int, ...], role_ids: tuple[int, ...], *, add_special: bool) -> list[_Edge]:
    """A tokenizer that adds no ids of its own may still have a token with that role, for the other side to add."""

    def wrong(ids: list[int], detail: str) -> _Edge:
        return _Edge(ids, [Reason(cause, detail)])

    marker = list(own_ids or role_ids)
    if not marker:
        return [_Edge([], [])]
    doubled = wrong(marker + marker, f"{cause} is doubled on the other side")
    if add_special and own_ids:
        missing = wrong([], f"{cause} is missing on the other side")
        return [_Edge(marker, []), missing, doubled]
    unasked = wrong(marker, f"the other side adds {cause}, and this side does not")
    return [_Edge([], []), unasked, doubled]
