"""How the descriptions of two tokenizers differ. No text is encoded, so a difference here may change no id."""

from collections.abc import Iterator, Mapping
from operator import attrgetter
from typing import NamedTuple

from inspector.analysis.explain.steps import describe_step
from inspector.engine.merge_table import MergeTable
from inspector.engine.spec import Spec, Step
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.vocabulary import Vocabulary


class PartDifference(NamedTuple):
    part: str
    detail: str


def described_differences(first: Tokenizer, second: Tokenizer) -> list[PartDifference]:
    return [
        *_in_words("model", _model_name(first.spec), _model_name(second.spec)),
        *_entries(first.vocabulary, second.vocabulary),
        *_priorities(first, second),
        *_steps("normaliser", first.spec.normalizers, second.spec.normalizers),
        *_steps("split", first.spec.splits, second.spec.splits),
        *_added_tokens(first.spec, second.spec),
        *_in_words("BOS and EOS", _frame_in_words(first.spec), _frame_in_words(second.spec)),
    ]


def _in_words(part: str, first: str, second: str, gap: str = " ") -> Iterator[PartDifference]:
    if first != second:
        yield PartDifference(part, gap.join([first, "against", second]))


def _model_name(spec: Spec) -> str:
    return type(spec.model).__name__


def _frame_in_words(spec: Spec) -> str:
    parts = map(str, [*spec.prefix_ids, "…", *spec.suffix_ids])
    return f"[{', '.join(parts)}]"


def _steps(part: str, first: tuple[Step, ...], second: tuple[Step, ...]) -> Iterator[PartDifference]:
    return _in_words(part, _steps_in_words(first), _steps_in_words(second), gap="\n")


def _steps_in_words(steps: tuple[Step, ...]) -> str:
    return ", then ".join(map(describe_step, steps)) or "none"


def _unequal_ids(first: Mapping[int, object], second: Mapping[int, object]) -> set[int]:
    ids = first.keys() | second.keys()
    return {id for id in ids if first.get(id) != second.get(id)}


def _entries(first: Vocabulary, second: Vocabulary) -> Iterator[PartDifference]:
    changed = _unequal_ids(_entries_in_use(first), _entries_in_use(second))
    # One format gives an added token an entry as well, and another does not.
    changed.difference_update(first.added, second.added)
    if changed:
        detail = f"{len(changed):,} ids have different entries, the first being {min(changed)}"
        yield PartDifference("vocabulary", detail)


def _entries_in_use(vocabulary: Vocabulary) -> dict[int, str]:
    return {id: entry for entry, id in vocabulary.entry_ids.items()}


def _priorities(first: Tokenizer, second: Tokenizer) -> Iterator[PartDifference]:
    first_merges = first.vocabulary.merges
    second_merges = second.vocabulary.merges
    if first_merges and second_merges:
        yield from _merges(first_merges, second_merges)
        yield from _in_words("whole-piece lookup", first_merges.model.lookup, second_merges.model.lookup)
    elif first.spec.model.scores != second.spec.model.scores:
        yield PartDifference("scores", "they differ")


def _merges(first: MergeTable, second: MergeTable) -> Iterator[PartDifference]:
    if first.model.merges == second.model.merges and first.model.scores == second.model.scores:
        return
    first_order = _merge_order(first)
    second_order = _merge_order(second)
    if unshared := set(first_order) ^ set(second_order):
        yield PartDifference("merges", f"{len(unshared):,} are on one side only")
    elif first_order != second_order:
        yield PartDifference("merges", "the same, in another order")


def _merge_order(table: MergeTable) -> list[tuple[str, str]]:
    """The merges that can fire, by priority; a list of merges and a rank table can then be compared."""
    merges = []
    for id in table.entry_ids.values():
        if merge := table.merge_that_makes(id):
            merges.append(merge)
    merges.sort(key=attrgetter("rank"))
    return [(merge.left, merge.right) for merge in merges]


def _added_tokens(first: Spec, second: Spec) -> Iterator[PartDifference]:
    if unequal := _unequal_ids(_added_by_id(first), _added_by_id(second)):
        yield PartDifference("added tokens", f"{len(unequal):,} differ, the first being id {min(unequal)}")


def _added_by_id(spec: Spec) -> dict[int, object]:
    """With only the flags that every format can state."""
    described: dict[int, object] = {}
    for token in spec.added:
        described[token.id] = (token.content, token.special, token.lstrip, token.rstrip, token.single_word)
    return described
