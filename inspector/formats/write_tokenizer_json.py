"""Writes a trained byte-level BPE as a `tokenizer.json`."""

import json
import re

from inspector.engine.alphabet import LETTER_OF_BYTE
from inspector.engine.patterns.known import PATTERNS
from inspector.engine.spec import JOINT, Bpe, Spec, Split
from inspector.errors import TokviewError
from inspector.formats.hf_steps import BEHAVIORS

_ESCAPE = re.compile(r"\\(?:U(?P<code>[0-9a-fA-F]{8})|.)", re.DOTALL)
_BEHAVIOR_NAMES = {behavior: name for name, behavior in BEHAVIORS.items()}


def _in_onigurumas_notation(escape: re.Match[str]) -> str:
    """Generated classes, such as BERT's punctuation, name their characters as Python does."""
    if code := escape["code"]:
        return r"\x{" + code + "}"
    return escape[0]


def _pre_tokenizer(step: Split) -> dict[str, object]:
    source = step.pattern.source
    if step.pattern == PATTERNS["cl100k"]:
        # Oniguruma would read tiktoken's possessive count as a repeat, and its `$` as the end of any line.
        source = source.replace("{1,3}+", "{1,3}").replace("$", r"\z")
    elif step.pattern.dialect != "oniguruma" or step.on_spelling:
        raise TokviewError("that split cannot be written in a tokenizer.json so that it cuts the same way")
    source = _ESCAPE.sub(_in_onigurumas_notation, source)
    behavior = _BEHAVIOR_NAMES[step.behavior]
    return {"type": "Split", "pattern": {"Regex": source}, "behavior": behavior, "invert": step.invert}


def write_tokenizer_json(spec: Spec) -> bytes:
    """For what the trainer makes: merges over bytes, behind splits."""
    model = spec.model
    assert isinstance(model, Bpe) and model.byte_level and model.merges is not None
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    splits = [_pre_tokenizer(step) for step in spec.splits if isinstance(step, Split)]
    document: dict[str, object] = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": None,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [*splits, byte_level]},
        "post_processor": None,
        "decoder": byte_level,
        "model": {
            "type": "BPE",
            "vocab": {entry.translate(LETTER_OF_BYTE): id for id, entry in enumerate(model.entries)},
            "merges": [merge.translate(LETTER_OF_BYTE).split(JOINT) for merge in model.merges],
        },
    }
    return json.dumps(document, ensure_ascii=False, indent=1).encode()
