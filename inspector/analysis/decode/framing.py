"""The tokens that open, close and pad a row."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from inspector.analysis.decode.paste import IdRow
from inspector.engine.tokenizer import Tokenizer
from inspector.text.pasted_ids.found import IGNORE_INDEX

# Many files give their tokens no roles, and none names the end of a turn. So the usual names count too.
_OPENING = re.compile(r"\W+(s|bos|startoftext|begin.of.(text|sentence))\W+", re.IGNORECASE)
_CLOSING = re.compile(r"</s>|\W+(eos|end|im_end|eot(_id)?|return|end.?of.?(text|turn|sentence))\W+", re.IGNORECASE)
_PADDING = re.compile(r"\W+(pad|padding|finetune_right_pad(_id)?)\W+", re.IGNORECASE)
_DOUBLED = 2


class Framing(NamedTuple):
    opening: frozenset[int]
    closing: frozenset[int]
    # What the tokenizer says that it pads with, which may be a closing token too.
    padding: frozenset[int]


@lru_cache(maxsize=32)
def framing_of(tokenizer: Tokenizer) -> Framing:
    spec = tokenizer.spec

    def called(name: re.Pattern[str]) -> set[int]:
        return {token.id for token in spec.added if name.fullmatch(token.content)}

    closing = called(_CLOSING).union(spec.role_ids("eos_token"), spec.suffix_ids)
    opening = (called(_OPENING) - closing).union(spec.role_ids("bos_token"), spec.prefix_ids)
    padding = called(_PADDING).union(spec.role_ids("pad_token"))
    return Framing(frozenset(opening), frozenset(closing), frozenset(padding))


def unpadded(tokenizer: Tokenizer, row: IdRow, *, is_in_batch: bool) -> range:
    """The indexes of a row without its padding, which is only ever a run of one id at either end."""
    ids = row.ids
    if not ids:
        return range(0)
    start = _run_length(ids, ids[0])
    end = len(ids) - _run_length(reversed(ids), ids[-1])
    if row.mask is not None:
        start = min(start, _run_length(row.mask, 0))
        end = max(end, len(ids) - _run_length(reversed(row.mask), 0))
        return range(start, max(start, end))

    framing = framing_of(tokenizer)
    if not _pads(tokenizer, ids[0], start, is_in_batch=is_in_batch):
        start = 0
    if _follows_the_end(tokenizer, ids, end):
        return range(start, max(start, end))
    # Where the labels ignore the second of two, it is there to pad.
    is_ignored = row.labels is not None and row.labels[-1] == IGNORE_INDEX
    if not _pads(tokenizer, ids[-1], len(ids) - end, is_in_batch=is_in_batch or is_ignored):
        end = len(ids)
    elif ids[-1] in framing.closing:
        # The first of them really ends the text.
        end += 1
    return range(start, max(start, end))


def _run_length(values: Iterable[int], value: int) -> int:
    return sum(1 for _ in takewhile(value.__eq__, values))


def _pads(tokenizer: Tokenizer, id: int, run: int, *, is_in_batch: bool) -> bool:
    """Models with no padding token repeat another special one. Just two, in a lone row, are more likely a mistake."""
    framing = framing_of(tokenizer)
    if id in framing.padding:
        return run > 1 or id not in framing.closing
    if not tokenizer.vocabulary.is_special(id) or id in framing.opening - framing.closing:
        return False
    is_added_by_tokenizer = id in tokenizer.spec.suffix_ids
    if is_added_by_tokenizer and framing.padding:
        return False
    return run > _DOUBLED or (run == _DOUBLED and is_in_batch)


def _follows_the_end(tokenizer: Tokenizer, ids: list[int], start: int) -> bool:
    """Whether the last run is of one closing token after another, as Qwen pads with <|endoftext|> after <|im_end|>."""
    closing = framing_of(tokenizer).closing
    if ids[-1] not in closing or len(ids) - start < _DOUBLED:
        return False
    # A line break may stand between the two.
    return not closing.isdisjoint(ids[max(start - 2, 0) : start])
