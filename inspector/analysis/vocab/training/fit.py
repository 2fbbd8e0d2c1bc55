"""Whether a tensor's rows are a vocabulary's slots."""

import re

from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.weights.tensors import Tensor

# Rows that a fine-tuner may have added.
_FEW_ROWS = 512
# More than that is padding only if it makes a round number, as DeepSeek-V2's 102,400 rows for 100,002 slots do.
_ROUND_NUMBER = 64
_MOST_PADDING = 0.03
_LONGEST_QUOTE = 40
# A GGUF has a token for every row, so its makers invent names for the padding.
_INVENTED_NAME = re.compile(rb"\[(PAD|EMPTY_)\d+\]|<dummy\d+>")


def check_fit(tokenizer: Tokenizer, tensor: Tensor, own: Tokenizer | None) -> None:
    """`own` is the tokenizer that came with the weights. Without it, only the number of rows can tell."""
    if not _could_have_rows(tokenizer, tensor.row_count, is_vouched_for=own is not None):
        raise _wrong_size(tokenizer, tensor)
    if own and (difference := _first_difference(tokenizer, own)):
        raise TokviewError(f"these weights do not fit {tokenizer.name}: {difference}")


def check_size(tokenizer: Tokenizer, tensor: Tensor) -> None:
    """Refuses only what `check_fit` would, whatever tokenizer came with the weights. It needs no download."""
    if not _could_have_rows(tokenizer, tensor.row_count, is_vouched_for=True):
        raise _wrong_size(tokenizer, tensor)


def _wrong_size(tokenizer: Tokenizer, tensor: Tensor) -> TokviewError:
    size = tokenizer.vocabulary.size
    cause = f"{tensor.name} has {tensor.row_count:,} rows, and the vocabulary has {size:,} slots"
    return TokviewError(f"these weights do not fit {tokenizer.name}: {cause}")


def _could_have_rows(tokenizer: Tokenizer, row_count: int, *, is_vouched_for: bool) -> bool:
    vocabulary = tokenizer.vocabulary
    extra = row_count - vocabulary.size
    if extra < 0:
        # Some models come with added tokens that they have no rows for.
        are_added = all(id in vocabulary.added for id in range(row_count, vocabulary.size))
        return is_vouched_for and are_added and row_count >= len(tokenizer.spec.model.entries)
    if is_vouched_for:
        return extra <= max(vocabulary.size, _FEW_ROWS)
    is_padded = row_count % _ROUND_NUMBER == 0 and extra <= _MOST_PADDING * vocabulary.size
    return extra <= _FEW_ROWS or is_padded


def _first_difference(tokenizer: Tokenizer, own: Tokenizer) -> str:
    """Added tokens may differ, since each model on a vocabulary has its own, and none is ever a candidate."""
    skipped = _set_apart(tokenizer) | _set_apart(own)
    # A GGUF marks the start of a word where WordPiece marks the inside.
    ignores_spaces = bool(tokenizer.spec.model.continuing or own.spec.model.continuing)
    for id in range(max(tokenizer.vocabulary.size, own.vocabulary.size)):
        ours = _bytes_at(tokenizer, id)
        theirs = _bytes_at(own, id)
        if ours == theirs or id in skipped or _is_garbled_by_gguf(ours) or _is_garbled_by_gguf(theirs):
            continue
        if not ignores_spaces or ours.strip() != theirs.strip():
            return f"id {id} is {_quoted(theirs)} in the model's own tokenizer, and {_quoted(ours)} in {tokenizer.name}"
    return ""


def _is_garbled_by_gguf(data: bytes) -> bool:
    """Its tokens end at a NUL."""
    return b"\0" in data or bool(_INVENTED_NAME.fullmatch(data))


def _set_apart(tokenizer: Tokenizer) -> set[int]:
    """The added tokens, and the slots that a file keeps empty or from ordinary text."""
    model = tokenizer.spec.model
    empty = [id for id, entry in enumerate(model.entries) if not entry]
    return {*tokenizer.vocabulary.added, *model.reserved, *empty}


def _bytes_at(tokenizer: Tokenizer, id: int) -> bytes:
    if id >= tokenizer.vocabulary.size:
        return b""
    return tokenizer.vocabulary.uncached_bytes_of(id)


def _quoted(data: bytes) -> str:
    if not data:
        return "absent"
    return repr(data[:_LONGEST_QUOTE].decode(errors="backslashreplace"))
