"""The older layouts, `vocab.json` with `merges.txt` and BERT's `vocab.txt`. Their rules are those of their class."""

from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.common import Reading, framed, lines_of, noted
from inspector.formats.entries import has_two_halves
from inspector.formats.folder import classes
from inspector.formats.folder.classes import Files, TokenizerClass
from inspector.formats.folder.documents import with_config_tokens
from inspector.formats.folder.sidecars import Settings, Sidecars
from inspector.formats.folder.tokens import frame_of_class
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
    model = model | (known.model_options or {})
    document = {"model": model} | known.steps(config, [])
    document = with_config_tokens(document, known, sidecars)
    spec = read_tokenizer_json(document, known.files.value).spec
    return framed(spec, frame_of_class(spec, known, sidecars))


def read_vocab_and_merges(vocab: dict[str, int], merges_text: str, sidecars: Sidecars) -> Reading:
    merges = _merges_in(merges_text)
    name = classes.class_name(sidecars)
    named = classes.class_called(name, Files.VOCAB_AND_MERGES)
    known = named or _class_by_entries(vocab)
    model = {"type": "BPE", "vocab": vocab, "merges": merges}
    spec = _spec_of(model, known, sidecars.config, sidecars)
    spec = _checked_for_completeness(vocab, merges, spec)
    if named:
        return Reading(spec)
    return Reading(
        spec,
        lacks="a vocab.json holds no split pattern",
        assumed=f"read with the rules of {known.title}, as its entries suggest",
        tokenizer_class=name,
        lists_added_tokens=bool(sidecars.listed_tokens),
    )


def _merges_in(text: str) -> list[list[str]]:
    merges = []
    for line in lines_of(text):
        halves = line.split()
        if halves and not line.startswith("#version"):
            merges.append(halves)
    if not merges:
        raise TokviewError("the merges.txt beside it is empty")
    return merges


def _class_by_entries(vocab: dict[str, int]) -> TokenizerClass:
    for known, telltales in _TELLTALES:
        if all(entry in vocab for entry in telltales):
            return known
    return classes.GPT2


def _checked_for_completeness(vocab: dict[str, int], merges: list[list[str]], spec: Spec) -> Spec:
    """A merges.txt that ends early is still well formed, and shows only in the entries that nothing makes."""
    made = set(map("".join, merges))
    made.update(token.content for token in spec.added)
    unmade = []
    for entry in vocab:
        if entry not in made and has_two_halves(entry, vocab):
            unmade.append(entry)
    if not unmade:
        return spec
    finding = f"no merge makes {len(unmade):,} of its entries, such as {unmade[0][:40]!r}"
    most_unmade = max(_MOST_UNMADE_SHARE * len(vocab), _MOST_UNMADE_IN_ANY_CASE)
    if len(unmade) > most_unmade:
        raise TokviewError(f"its merges are cut short or damaged: {finding}")
    return noted(spec, f"{finding}; its merges may be cut short")


def read_vocab_txt(text: str, sidecars: Sidecars) -> Reading:
    lines = lines_of(text.rstrip(" \t\r\n"))
    vocab = {line.rstrip(): id for id, line in enumerate(lines)}
    config = sidecars.config
    if name := classes.class_name(sidecars):
        known = classes.class_called(name, Files.VOCAB_TXT)
        if known is None:
            raise TokviewError(f"tokview does not know the rules of its tokenizer class, {name[:60]}")
    else:
        known = _bert_as_far_as_it_fits(vocab)
        # With no class to say so, an uncased vocabulary shows itself by having no capitals.
        config = {"do_lower_case": not _has_capitals(vocab)} | config
    model = {
        "type": "WordPiece",
        "vocab": vocab,
        "unk_token": sidecars.roles.get("unk_token", "[UNK]"),
        "continuing_subword_prefix": "##",
    }
    return Reading(_spec_of(model, known, config, sidecars))


def _bert_as_far_as_it_fits(vocab: dict[str, int]) -> TokenizerClass:
    if "[CLS]" in vocab and "[SEP]" in vocab:
        return classes.BERT
    return classes.BERT._replace(frame=None)


def _has_capitals(vocab: dict[str, int]) -> bool:
    words = (entry for entry in vocab if entry.isascii() and entry.isalpha())
    return any(word != word.lower() for word in words)
