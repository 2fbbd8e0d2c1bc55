"""What is wrong with a row of ids, and with its labels."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from inspector.analysis.decode.framing import framing_of
from inspector.analysis.decode.paste import IdRow
from inspector.analysis.decode.pieces import disagreements
from inspector.engine.tokenizer import Tokenizer
from inspector.text.pasted_ids.found import IGNORE_INDEX

_CHARACTERS_QUOTED = 40


class RowProblemKind(StrEnum):
    OTHER_PIECE = "piece differs"
    DOUBLED_BOS = "doubled BOS"
    DOUBLED_EOS = "doubled EOS"
    MASKED_EOS = "masked EOS"
    NOTHING_TRAINED = "nothing trained"
    TRAINED_PADDING = "padding trained"
    OTHER_LABEL = "labels differ"


class RowProblem(NamedTuple):
    kind: RowProblemKind
    detail: str
    # Every place that has it. The detail is about the first.
    indexes: list[int]


def problems_in(tokenizer: Tokenizer, row: IdRow, content: range) -> list[RowProblem]:
    """`content` is the row without its padding."""
    problems = [*_other_pieces(tokenizer, row), *_doubles(tokenizer, row.ids, content)]
    if row.labels:
        problems += _label_problems(tokenizer, row.ids, row.labels, content)
    return problems


def _place(indexes: list[int]) -> str:
    if len(indexes) == 1:
        return f"at index {indexes[0]}"
    return f"at index {indexes[0]} (and {len(indexes) - 1:,} more)"


def _other_pieces(tokenizer: Tokenizer, row: IdRow) -> Iterator[RowProblem]:
    indexes = disagreements(tokenizer, row.ids, row.pieces)
    if not indexes:
        return
    id = row.ids[indexes[0]]
    theirs = row.pieces[indexes[0]].written[:_CHARACTERS_QUOTED]
    ours = "no such id"
    if 0 <= id < tokenizer.vocabulary.size:
        ours = repr(tokenizer.vocabulary.bytes_of(id).decode(errors="replace"))
    detail = f"{_place(indexes)} the log has {theirs!r} for {id}, and {tokenizer.name} has {ours}"
    yield RowProblem(RowProblemKind.OTHER_PIECE, f"{detail}; the log may be from another tokenizer", indexes)


def _doubles(tokenizer: Tokenizer, ids: list[int], content: range) -> Iterator[RowProblem]:
    framing = framing_of(tokenizer)
    frames = framing.opening | framing.closing
    places: dict[RowProblemKind, list[int]] = {}
    for at in content[1:]:
        id = ids[at]
        if id != ids[at - 1] or id not in frames:
            continue
        # GPT-2 has one token for both, so there its place decides.
        opens_the_row = at == content[1] and at != content[-1] and not framing.opening - framing.closing
        kind = RowProblemKind.DOUBLED_BOS if opens_the_row or id not in framing.closing else RowProblemKind.DOUBLED_EOS
        places.setdefault(kind, []).append(at)
    for kind, indexes in places.items():
        name = tokenizer.vocabulary.spelling(ids[indexes[0]])
        detail = f"{name} is repeated {_place(indexes)}; a template and the tokenizer may each add one"
        yield RowProblem(kind, detail, indexes)


def _label_problems(tokenizer: Tokenizer, ids: list[int], labels: list[int], content: range) -> Iterator[RowProblem]:
    trained = [at for at, label in enumerate(labels) if label != IGNORE_INDEX]
    if not trained:
        yield RowProblem(
            RowProblemKind.NOTHING_TRAINED, f"every label is {IGNORE_INDEX}, so this row gives no loss", []
        )
        return
    if padding := [at for at in trained if at not in content]:
        detail = f"the padding {_place(padding)} should have the label {IGNORE_INDEX}"
        yield RowProblem(RowProblemKind.TRAINED_PADDING, detail, padding)

    others = [at for at in trained if labels[at] != ids[at] and at in content]
    is_shifted = len(others) > 1 and all(labels[at] == ids[at + 1] for at in trained if at + 1 in content)
    if is_shifted:
        yield RowProblem(
            RowProblemKind.OTHER_LABEL, "each label is the next id; a model in transformers shifts them again", others
        )
        labels = [IGNORE_INDEX, *labels]
    elif others:
        detail = f"{_place(others)} the label is {labels[others[0]]} and the id is {ids[others[0]]}"
        yield RowProblem(RowProblemKind.OTHER_LABEL, detail, others)

    if masked := _masked_ends(tokenizer, ids, labels, content):
        name = tokenizer.vocabulary.spelling(ids[masked[0]])
        detail = f"{name} {_place(masked)} ends trained text but is not trained, so the model does not learn to stop"
        yield RowProblem(RowProblemKind.MASKED_EOS, detail, masked)


def _masked_ends(tokenizer: Tokenizer, ids: list[int], labels: list[int], content: range) -> list[int]:
    """The end of a user's turn is rightly masked, so only an end that follows trained text counts."""
    closing = framing_of(tokenizer).closing
    vocabulary = tokenizer.vocabulary
    masked = []
    follows_trained_text = False
    for at in content:
        id = ids[at]
        is_trained = labels[at] != IGNORE_INDEX
        if id in closing:
            if follows_trained_text and not is_trained:
                masked.append(at)
            follows_trained_text = False
        elif 0 <= id < vocabulary.size and vocabulary.bytes_of(id).strip():
            follows_trained_text = is_trained
    return masked
