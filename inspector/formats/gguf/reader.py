"""From a GGUF's metadata to a Spec."""

from msgspec.structs import replace

from inspector.engine.spec import GGUF, Source, Spec
from inspector.formats.common import Frame, Reading, framed
from inspector.formats.context_length import with_context_length
from inspector.formats.gguf.added_tokens import added_tokens
from inspector.formats.gguf.kinds import spec_of_kind
from inspector.formats.gguf.metadata import KEY_PREFIX, Metadata
from inspector.formats.gguf.programs import Program, repaired_by_ollama
from inspector.formats.gguf.rules import GgufKind
from inspector.formats.gguf.vocabulary import GgufVocabulary

_PRE_KEY = f"{KEY_PREFIX}pre"
_TEMPLATE_KEY = "tokenizer.chat_template"


def read_gguf(metadata: Metadata, program: Program | None = None) -> Reading:
    """A file that was found in a program's store is read as that program runs it, even where the file is at fault."""
    if program is Program.OLLAMA:
        metadata = repaired_by_ollama(metadata)
    vocabulary = GgufVocabulary(metadata)
    lacks = _why_no_split(vocabulary)
    assumed = ""
    if lacks and program and not vocabulary.pre:
        vocabulary = GgufVocabulary(metadata | {_PRE_KEY: "default"})
        assumed = f"it names no split, so it gets llama.cpp's default, as in {program}"
    return Reading(_spec(vocabulary), lacks, assumed)


def _why_no_split(vocabulary: GgufVocabulary) -> str:
    if not vocabulary.kind.takes_pre or vocabulary.rules.names:
        return ""
    if not vocabulary.pre:
        return f"its {_PRE_KEY} is missing"
    return f"its {_PRE_KEY} names a split that tokview does not know, {vocabulary.pre[:40]!r}"


def _spec(vocabulary: GgufVocabulary) -> Spec:
    spec = replace(
        spec_of_kind(vocabulary),
        added=added_tokens(vocabulary),
        longest_added_first=True,
        roles={f"{role}_token": vocabulary.tokens[id] for role, id in vocabulary.role_ids.items()},
        chat_templates=_chat_templates(vocabulary.keys),
        source=Source(_format_name(vocabulary)),
    )
    architecture = vocabulary.keys.get("general.architecture")
    spec = with_context_length(spec, [vocabulary.keys.get(f"{architecture}.context_length")])
    embedding_rows = vocabulary.keys.get(f"{architecture}.vocab_size")
    if isinstance(embedding_rows, int) and embedding_rows > len(vocabulary.tokens):
        spec = replace(spec, embedding_rows=embedding_rows)
    return framed(spec, _frame(vocabulary))


def _frame(vocabulary: GgufVocabulary) -> Frame:
    rules = vocabulary.rules
    added_roles = set(rules.always_adds)
    # BERT always has its two tokens, whatever the file asks for.
    if vocabulary.kind is GgufKind.BERT:
        last_role = "sep"
    else:
        last_role = "eos"
        if vocabulary.keys.get("add_bos_token", rules.add_bos_token):
            added_roles.add("bos")
        if vocabulary.keys.get("add_eos_token", rules.add_eos_token):
            added_roles.add("eos")

    def ids_of(role: str) -> tuple[int, ...]:
        if role in added_roles and role in vocabulary.role_ids:
            return (vocabulary.role_ids[role],)
        return ()

    return Frame(ids_of("bos"), ids_of(last_role))


def _chat_templates(metadata: Metadata) -> dict[str, str]:
    """A template other than the default has its name after the key, as in `tokenizer.chat_template.tool_use`."""
    templates = {}
    for key, text in metadata.items():
        if key.startswith(_TEMPLATE_KEY) and isinstance(text, str):
            name = key.removeprefix(_TEMPLATE_KEY).lstrip(".")
            templates[name or "default"] = text
    return templates


def _format_name(vocabulary: GgufVocabulary) -> str:
    if vocabulary.rules.names:
        return f"{GGUF} ({vocabulary.kind}, {vocabulary.pre})"
    return f"{GGUF} ({vocabulary.kind})"
