"""The older layouts, `vocab.json` with `merges.txt` and BERT's `vocab.txt`. Their rules are those of their class."""

from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.common import Reading, lines_of, noted
from inspector.formats.folder import classes
from inspector.formats.folder.classes import Files, TokenizerClass
from inspector.formats.folder.documents import with_config_tokens
from inspector.formats.folder.sidecars import Settings, Sidecars
from inspector.formats.folder.tokens import frame_of_class, framed
from inspector.formats.hf_steps import Component
from inspector.formats.tokenizer_json import read_tokenizer_json

# With no class named, a vocabulary is taken for the first kind whose telltale entries it has, or else for GPT-2's.
_TELLTALES = (
    (classes.CLIP, ("<|startoftext|>", "<|endoftext|>", "a</w>")),
    (classes.ROBERTA, ("<s>", "</s>", "<pad>", "<unk>", "<mask>")),
)
# A sound vocabulary has a few entries that no merge makes, such as runs of spaces that were added later.
_MOST_UNMADE_SHARE = 0.01
_MOST_UNMADE_IN_ANY_CASE = 50


def _spec_of(model: Component, known: TokenizerClass, config: Settings, sidecars: Sidecars) -> Spec:
    document = {"model": model | (known.model_options or {}), **known.steps(config, [])}
    spec = read_tokenizer_json(with_config_tokens(document, known, sidecars), known.files.value).spec
    return framed(spec, frame_of_class(spec, known, sidecars))


def read_vocab_and_merges(vocab: dict[str, int], merges_text: str, sidecars: Sidecars) -> Reading:
    merges = [line.split() for line in lines_of(merges_text) if line.strip() and not line.startswith("#version")]
    if not merges:
        raise TokviewError("the merges.txt beside it is empty")
    name = classes.class_name(sidecars)
    named = classes.class_called(name, Files.VOCAB_AND_MERGES)
    known = named or _class_by_entries(vocab)
    spec = _spec_of({"type": "BPE", "vocab": vocab, "merges": merges}, known, sidecars.config, sidecars)
    spec = _checked_for_completeness(vocab, merges, spec)
    if named:
        return Reading(spec)
    return Reading(
        spec,
        lacks="a vocab.json holds no split pattern",
        assumed=f"read with the rules of {known.names[0]}Tokenizer, as its entries suggest",
        tokenizer_class=name,
        lists_added_tokens=bool(sidecars.listed_tokens),
    )


def _class_by_entries(vocab: dict[str, int]) -> TokenizerClass:
    fitting = (known for known, telltales in _TELLTALES if all(entry in vocab for entry in telltales))
    return next(fitting, classes.GPT2)


def _checked_for_completeness(vocab: dict[str, int], merges: list[list[str]], spec: Spec) -> Spec:
    """A merges.txt that ends early is still well formed, and shows only in the entries that nothing makes."""
    made = {*map("".join, merges), *(token.content for token in spec.added)}
    unmade = [entry for entry in vocab if entry not in made and _has_two_halves(entry, vocab)]
    if not unmade:
        return spec
    finding = f"no merge makes {len(unmade):,} of its entries, such as {unmade[0][:40]!r}"
    if len(unmade) > max(_MOST_UNMADE_SHARE * len(vocab), _MOST_UNMADE_IN_ANY_CASE):
        raise TokviewError(f"its merges are cut short or damaged: {finding}")
    return noted(spec, f"{finding}; its merges may be cut short")


def _has_two_halves(entry: str, vocab: dict[str, int]) -> bool:
    return any(entry[:at] in vocab and entry[at:] in vocab for at in range(1, len(entry)))


def read_vocab_txt(text: str, sidecars: Sidecars) -> Reading:
    name = classes.class_name(sidecars)
    known = classes.class_called(name, Files.VOCAB_TXT) if name else classes.BERT
    if known is None:
        raise TokviewError(f"tokview does not know the rules of its tokenizer class, {name[:60]}")
    vocab = {line.rstrip(): id for id, line in enumerate(lines_of(text.rstrip(" \t\r\n")))}
    config = sidecars.config
    if not name:
        # With no class to say so, an uncased vocabulary shows itself by having no capitals.
        has_capitals = any(entry != entry.lower() for entry in vocab if entry.isascii() and entry.isalpha())
        config = {"do_lower_case": not has_capitals} | config
        if not {"[CLS]", "[SEP]"} <= vocab.keys():
            known = known._replace(frame=None)
    unknown = sidecars.roles.get("unk_token", "[UNK]")
    model = {"type": "WordPiece", "vocab": vocab, "unk_token": unknown, "continuing_subword_prefix": "##"}
    return Reading(_spec_of(model, known, config, sidecars))
