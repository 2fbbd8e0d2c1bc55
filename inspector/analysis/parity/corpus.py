"""Texts on which tokenizer engines are known to part."""

import tomllib

from inspector.analysis.parity.files import Case
from inspector.analysis.vocab.audit import Audit, Status
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.storage import DATA

_PARTING_STATUSES = (Status.NO_MERGE, Status.SHADOWED, Status.LOOKUP_ONLY, Status.NORMALIZED_AWAY)
_ADDED_AT_EACH_END = 16


def adversarial_texts(tokenizer: Tokenizer) -> dict[str, str]:
    texts: dict[str, str] = tomllib.loads((DATA / "adversarial.toml").read_text("utf-8"))
    texts |= {f"long-run-{ord(char):02x}": char * 300 for char in " a0\n="}
    texts |= {f"byte-{byte:02x}": f"!{chr(byte)}!" for byte in (*range(32), 127)}
    added = tokenizer.spec.added
    for token in dict.fromkeys((*added[:_ADDED_AT_EACH_END], *added[-_ADDED_AT_EACH_END:])):
        texts[f"added-{token.id}"] = f"{token.content}a {token.content} b{token.content[:-1]}"
    return texts


def cases_for(tokenizer: Tokenizer, audit: Audit, specials: Specials = "parse") -> list[Case]:
    texts = adversarial_texts(tokenizer)
    for status in _PARTING_STATUSES:
        for id in audit.ids_with(status):
            own = tokenizer.vocabulary.bytes_of(id).decode(errors="ignore")
            if text := audit.finding(id, tokenizer.vocabulary).witness or own:
                texts[f"{status}-{id}"] = text
    return [
        Case(name, text, *(tokenizer.encode(text, specials=specials, add_special=added) for added in (True, False)))
        for name, text in texts.items()
    ]
