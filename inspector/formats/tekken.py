"""Mistral's `tekken.json`: a rank table whose ids are moved up to make room for the control tokens."""

import binascii
from typing import Any

from inspector.engine.patterns.known import PATTERNS
from inspector.engine.spec import AddedToken, Bpe, Pattern, Source, Spec, Split
from inspector.errors import TokviewError
from inspector.formats.common import Reading, checked_id, entries_by_id

# What mistral-common assumes for a file that lists none.
_DEFAULT_CONTROLS = """<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] [/TOOL_RESULTS]
[TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT] [/SYSTEM_PROMPT]
[TOOL_CONTENT]"""


def read_tekken(document: dict[str, Any]) -> Reading:
    config = document["config"]
    size, offset = checked_id(config["default_vocab_size"]), checked_id(config["default_num_special_tokens"])
    listed = {token["rank"]: token["token_str"] for token in document.get("special_tokens") or ()}
    names = listed or dict(enumerate(_DEFAULT_CONTROLS.split()))
    added = tuple(AddedToken(id, names.get(id, f"<SPECIAL_{id}>")) for id in range(offset))
    kept = document["vocab"][: size - offset]
    ids = {binascii.a2b_base64(row["token_bytes"]).decode("latin-1"): row["rank"] + offset for row in kept}
    if len(ids) != size - offset:
        raise TokviewError(f"it has {len(ids):,} different entries where its config promises {size - offset:,}")
    pattern = Pattern(config["pattern"], "tiktoken")
    is_total = pattern.source == PATTERNS["tekken"].source
    spec = Spec(
        model=Bpe(entries=entries_by_id(ids), byte_level=True, lookup="always", rank_offset=offset),
        added=added,
        splits=(Split(PATTERNS["tekken"]) if is_total else Split(pattern, "remove", invert=True),),
        prefix_ids=tuple(token.id for token in added if token.content == "<s>"),
        roles={"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"},
        source=Source("Tekken"),
    )
    return Reading(spec)
