"""Where a version of transformers gives a folder other ids than its files do."""

from collections.abc import Iterable

from msgspec.structs import replace

from inspector.engine.spec import Rival, Spec
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.common import noted
from inspector.formats.hf_steps import Component
from inspector.formats.tokenizer_json import read_steps

# Steps that are written differently can still do the same, so the user is told only if one of these shows otherwise.
_TELLING_TEXTS = (
    "Hi",
    " Hi",
    "Hi ",
    "a  b",
    "a    b",
    "a\nb",
    "  1",
    "12345",
    "It's I'M (x).\n\n",
    "camelCase",
    "e\u0301",
    "ﬁ é",
    "日本語",
    "a\x85b",
)


def rival_of(spec: Spec, name: str, document: Component) -> Rival | None:
    """The same model behind the steps of another tokenizer.json, if it can stand behind them."""
    steps = read_steps(document)
    if (steps.byte_level, steps.space) != (spec.model.byte_level, spec.model.space):
        return None
    return replace(as_rival(spec, name), normalizers=steps.normalizers, splits=steps.splits)


def as_rival(spec: Spec, name: str) -> Rival:
    return Rival(
        name=name,
        normalizers=spec.normalizers,
        splits=spec.splits,
        prefix_ids=spec.prefix_ids,
        suffix_ids=spec.suffix_ids,
    )


def rival_tokenizer(tokenizer: Tokenizer, rival: Rival) -> Tokenizer:
    model = tokenizer.spec.model
    if rival.merges is not None:
        model = replace(model, merges=rival.merges)
    elif rival.scores is not None:
        model = replace(model, scores=rival.scores)
    return tokenizer.variant(
        name=rival.name,
        model=model,
        normalizers=rival.normalizers,
        splits=rival.splits,
        prefix_ids=rival.prefix_ids,
        suffix_ids=rival.suffix_ids,
    )


def with_rivals(spec: Spec, candidates: Iterable[Rival | None], followed: str) -> Spec:
    """Keep the rivals that differ from the Spec, for `parity` to try, and note each one that is seen to matter."""
    rivals = tuple(rival for rival in candidates if rival and rival != as_rival(spec, rival.name))
    if not rivals:
        return spec
    tokenizer = Tokenizer(spec)
    differences = []
    for rival in rivals:
        if difference := _difference(tokenizer, rival_tokenizer(tokenizer, rival)):
            differences.append(difference)
    if differences:
        spec = noted(spec, f"tokview follows {followed}, while {' and '.join(differences)}")
    return replace(spec, rivals=rivals)


def _difference(ours: Tokenizer, theirs: Tokenizer) -> str | None:
    for text in (*_beside_a_special_token(ours.spec), *_TELLING_TEXTS):
        if ours.encode(text) != theirs.encode(text):
            return f"{theirs.name} gives other ids for texts such as {text!r}"
    if ours.encode("", add_special=True) != theirs.encode("", add_special=True):
        return f"{theirs.name} adds other special tokens around a text"
    return None


def _beside_a_special_token(spec: Spec) -> list[str]:
    """Versions differ on the dummy prefix after one, and on the spaces around it."""
    specials = [token.content for token in spec.added if token.special]
    if not specials:
        return []
    special = specials[-1]
    return [f"{special}Hi", f"{special} Hi", f"Hi {special}"]
