"""Texts on which tokenizer engines are known to part, and writing them out to test another engine with."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from inspector.analysis.parity.files import Case, corpus_file, reference_file
from inspector.analysis.vocab.audit import Audit, Status, audit_of
from inspector.engine.spec import AddedToken, Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.progress import Progress, no_progress
from inspector.storage import DATA, write_atomically

# Whether an engine emits these slots depends on details that engines get wrong.
_PARTING_STATUSES = (Status.NO_MERGE, Status.SHADOWED, Status.LOOKUP_ONLY, Status.NORMALIZED_AWAY)
_ADDED_AT_EACH_END = 16
_RUN_CHARACTERS = " a0\n="
_RUN_LENGTH = 300
_CONTROL_BYTES = (*range(0x20), 0x7F)


class WrittenCases(NamedTuple):
    cases: int
    files: list[Path]


def write_cases(
    tokenizer: Tokenizer, folder: Path, specials: Specials = "parse", progress: Progress = no_progress
) -> WrittenCases:
    """Nothing is written if either file is there already with other content."""
    cases = _cases_for(tokenizer, audit_of(tokenizer, progress), specials)
    files = {
        folder / "corpus.tsv": corpus_file(cases),
        folder / "ref-ids.tsv": reference_file(cases),
    }
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise TokviewError(f"{path} exists with other content; remove it, or choose another folder")
    for path, content in files.items():
        try:
            write_atomically(path.resolve(), content)
        except OSError as error:
            raise TokviewError(f"cannot write {path}: {error.strerror}") from None
    return WrittenCases(len(cases), list(files))


def _cases_for(tokenizer: Tokenizer, audit: Audit, specials: Specials) -> list[Case]:
    texts = adversarial_texts(tokenizer) | _texts_of_parting_slots(tokenizer, audit)
    cases = []
    for name, text in texts.items():
        with_specials = tokenizer.encode(text, specials=specials, add_special=True)
        without_specials = tokenizer.encode(text, specials=specials)
        cases.append(Case(name, text, with_specials, without_specials))
    return cases


def adversarial_texts(tokenizer: Tokenizer) -> dict[str, str]:
    texts: dict[str, str] = tomllib.loads((DATA / "adversarial.toml").read_text("utf-8"))
    for char in _RUN_CHARACTERS:
        texts[f"long-run-{ord(char):02x}"] = char * _RUN_LENGTH
    for byte in _CONTROL_BYTES:
        texts[f"byte-{byte:02x}"] = f"!{chr(byte)}!"
    return texts | _texts_of_added_tokens(tokenizer.spec.added)


def _texts_of_added_tokens(added: tuple[AddedToken, ...]) -> dict[str, str]:
    texts = {}
    for token in added[:_ADDED_AT_EACH_END] + added[-_ADDED_AT_EACH_END:]:
        # Against a letter, between spaces, and cut short.
        whole = token.content
        texts[f"added-{token.id}"] = f"{whole}a {whole} b{whole[:-1]}"
    return texts


def _texts_of_parting_slots(tokenizer: Tokenizer, audit: Audit) -> dict[str, str]:
    """A text that gives each slot, or for a dead one its own text, from which another engine may make it."""
    vocabulary = tokenizer.vocabulary
    texts = {}
    for status in _PARTING_STATUSES:
        for id in audit.ids_with(status):
            witness = audit.finding(id, vocabulary).witness
            own_text = vocabulary.bytes_of(id).decode(errors="ignore")
            if text := witness or own_text:
                texts[f"{status}-{id}"] = text
    return texts
