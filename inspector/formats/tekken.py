"""Mistral's `tekken.json`: a rank table whose ids are moved up to make room for the control tokens."""

import binascii
from typing import Any

from inspector.engine.patterns.known import PATTERNS
from inspector.engine.spec import AddedToken, Bpe, Pattern, Source, Spec, Split
from inspector.errors import TokviewError
from inspector.formats.common import Reading
from inspector.formats.entries import checked_id, entries_by_id

# What mistral-common assumes for a file that lists none.
_DEFAULT_CONTROLS = """<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] [/TOOL_RESULTS]
[TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT] [/SYSTEM_PROMPT]
[TOOL_CONTENT]"""
_BOS = "<s>"


def read_tekken(document: dict[str, Any]) -> Reading:
    config = document["config"]
    size = checked_id(config["default_vocab_size"])
    control_count = checked_id(config["default_num_special_tokens"])
    controls = _control_tokens(document, control_count)
    spec = Spec(
        model=_model(document["vocab"], size, control_count),
        added=controls,
        splits=(_split(config["pattern"]),),
        prefix_ids=tuple(token.id for token in controls if token.content == _BOS),
        roles={"bos_token": _BOS, "eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"},
        source=Source("Tekken"),
    )
    return Reading(spec)


def _control_tokens(document: dict[str, Any], count: int) -> tuple[AddedToken, ...]:
    if listed := document.get("special_tokens"):
        names = {token["rank"]: token["token_str"] for token in listed}
    else:
        names = dict(enumerate(_DEFAULT_CONTROLS.split()))
    tokens = []
    for id in range(count):
        content = names.get(id, f"<SPECIAL_{id}>")
        tokens.append(AddedToken(id, content))
    return tuple(tokens)


def _model(rows: list[dict[str, Any]], size: int, control_count: int) -> Bpe:
    # The file lists more entries than the model uses.
    used = size - control_count
    ids = {}
    for row in rows[:used]:
        entry = binascii.a2b_base64(row["token_bytes"]).decode("latin-1")
        ids[entry] = row["rank"] + control_count
    if len(ids) != used:
        raise TokviewError(f"it has {len(ids):,} different entries where its config promises {used:,}")
    return Bpe(entries=entries_by_id(ids), byte_level=True, lookup="always", rank_offset=control_count)


def _split(source: str) -> Split:
    """tiktoken keeps only what the pattern matches. Tekken's own pattern matches all of a text."""
    if source == PATTERNS["tekken"].source:
        return Split(PATTERNS["tekken"])
    return Split(Pattern(source, "tiktoken"), "remove", invert=True)
