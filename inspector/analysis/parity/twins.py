"""Two tokenizers that should be the same, such as a GGUF and its tokenizer.json."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from inspector.analysis.explain.steps import describe_step
from inspector.analysis.parity.corpus import adversarial_texts
from inspector.analysis.parity.diagnosis import Diagnoser
from inspector.analysis.parity.mistakes import Cause, Reason
from inspector.analysis.vocab.audit import Audit
from inspector.engine.models import BpeEncoder
from inspector.engine.spec import Bpe, Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.progress import Progress, no_progress

# Unrelated vocabularies differ on nearly every input, and there is nothing to learn from diagnosing them all.
_MAX_DIAGNOSED = 5000
_MAX_SLOW_DIAGNOSES = 200


class Difference(NamedTuple):
    part: str
    detail: str


@dataclass
class Group:
    reason: Reason
    texts: list[str] = field(default_factory=list)
    add_special: bool = False
    smallest: str = ""
    # Slots that one side emits on these texts and that are dead on the other.
    slots: set[int] = field(default_factory=set)


class Search(NamedTuple):
    inputs: int
    differing: int
    groups: list[Group]


def _merge_order(tokenizer: Tokenizer) -> list[tuple[str, str]]:
    """The merges that can fire, by priority; a list of merges and a rank table can then be compared."""
    encoder = tokenizer.encoder
    assert isinstance(encoder, BpeEncoder)
    made = filter(None, map(encoder.making, encoder.ids.values()))
    return [(left, right) for left, right, _ in sorted(made, key=lambda merge: merge[2])]


def described_differences(first: Tokenizer, second: Tokenizer) -> Iterator[Difference]:
    a, b = first.spec, second.spec
    if type(a.model) is not type(b.model):
        yield Difference("model", f"{type(a.model).__name__} against {type(b.model).__name__}")
    ours, theirs = ({id: e for e, id in t.encoder.ids.items() if id not in t.vocabulary.added} for t in (first, second))
    either_added = first.vocabulary.added.keys() | second.vocabulary.added.keys()
    changed = sorted(id for id in (ours.keys() | theirs.keys()) - either_added if ours.get(id) != theirs.get(id))
    if changed:
        yield Difference("vocabulary", f"{len(changed):,} ids have different entries, the first being {changed[0]}")
    if isinstance(a.model, Bpe) and isinstance(b.model, Bpe):
        if (a.model.merges, a.model.scores) != (b.model.merges, b.model.scores):
            x, y = _merge_order(first), _merge_order(second)
            if x != y:
                unshared = len(set(x) ^ set(y))
                yield Difference(
                    "merges", f"{unshared:,} are on one side only" if unshared else "the same, in another order"
                )
        if a.model.lookup != b.model.lookup:
            yield Difference("whole-piece lookup", f"{a.model.lookup} against {b.model.lookup}")
    elif a.model.scores != b.model.scores:
        yield Difference("scores", "they differ")
    for part, steps in (("normaliser", (a.normalizers, b.normalizers)), ("split", (a.splits, b.splits))):
        x_text, y_text = (", then ".join(map(describe_step, side)) or "none" for side in steps)
        if x_text != y_text:
            yield Difference(part, f"{x_text}\nagainst\n{y_text}")
    tokens = [{t.id: (t.content, t.special, t.lstrip, t.rstrip, t.single_word) for t in spec.added} for spec in (a, b)]
    if unequal := sorted(id for id in either_added if tokens[0].get(id) != tokens[1].get(id)):
        yield Difference("added tokens", f"{len(unequal):,} differ, the first being id {unequal[0]}")
    if (a.prefix_ids, a.suffix_ids) != (b.prefix_ids, b.suffix_ids):
        frames = (str([*spec.prefix_ids, "…", *spec.suffix_ids]).replace("'", "") for spec in (a, b))
        yield Difference("BOS and EOS", " against ".join(frames))


def shrink(text: str, still_fails: Callable[[str], bool]) -> str:
    """Delete ever smaller runs of characters for as long as the difference stays."""
    size = len(text) // 2
    while size:
        shorter = (text[:at] + text[at + size :] for at in range(0, len(text), size))
        if smaller := next((candidate for candidate in shorter if candidate and still_fails(candidate)), None):
            text = smaller
        else:
            size //= 2
    return text


def search_differences(
    tokenizers: tuple[Tokenizer, Tokenizer],
    audits: tuple[Audit, Audit],
    specials: Specials = "parse",
    progress: Progress = no_progress,
) -> Search:
    first, second = tokenizers
    diagnoser = Diagnoser(first, specials)
    texts = dict.fromkeys(text for tokenizer in tokenizers for text in adversarial_texts(tokenizer).values())
    for tokenizer, audit in zip(tokenizers, audits):
        witnesses = (audit.finding(id, tokenizer.vocabulary).witness for id in range(tokenizer.vocabulary.size))
        texts |= dict.fromkeys(filter(None, witnesses))

    def cause_of(text: str) -> Reason | None:
        return next(iter(diagnoser.diagnose(text, second.encode(text, specials=specials))), None)

    groups: dict[Cause, Group] = {}
    differing = slow = 0
    for done, text in enumerate(texts):
        if done % 4096 == 0:
            progress("comparing", done, len(texts))
        if first.records(text, specials) == second.records(text, specials):
            continue
        ids = [tokenizer.encode(text, specials=specials) for tokenizer in tokenizers]
        differing += ids[0] != ids[1]
        if differing <= _MAX_DIAGNOSED and slow < _MAX_SLOW_DIAGNOSES and (reason := cause_of(text)):
            slow += reason.cause in (Cause.UNEXPLAINED, Cause.DROPPED_BYTES)
            group = groups.setdefault(reason.cause, Group(reason))
            group.texts.append(text)
            for emitted, other in zip(ids, reversed(audits)):
                group.slots.update(id for id in emitted if id < len(other.statuses) and other.status(id).is_dead)

    def has_cause(cause: Cause, text: str) -> bool:
        return (reason := cause_of(text)) is not None and reason.cause is cause

    for cause, group in groups.items():
        group.smallest = shrink(min(group.texts, key=len), partial(has_cause, cause))
        group.reason = cause_of(group.smallest) or group.reason
    found = sorted(groups.values(), key=lambda group: -len(group.texts))
    for cause, part in ((Cause.BOS, "prefix_ids"), (Cause.EOS, "suffix_ids")):
        ours, theirs = (list(getattr(tokenizer.spec, part)) for tokenizer in tokenizers)
        if ours != theirs:
            detail = f"with specials added, this side adds {ours or 'nothing'} and the other {theirs or 'nothing'}"
            found.append(Group(Reason(cause, detail), [""], add_special=True))
    return Search(len(texts), differing, found)
