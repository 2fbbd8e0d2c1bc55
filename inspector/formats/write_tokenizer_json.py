"""Writes a trained byte-level BPE as a `tokenizer.json`."""

import json

from inspector.engine.alphabet import LETTER_OF_BYTE
from inspector.engine.spec import JOINT, Bpe, Spec, Split


def write_tokenizer_json(spec: Spec) -> bytes:
    """For what the trainer makes: merges over bytes, and splits that isolate their matches."""
    model = spec.model
    assert isinstance(model, Bpe) and model.byte_level and model.merges is not None
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    splits = [
        {"type": "Split", "pattern": {"Regex": step.pattern.source}, "behavior": "Isolated", "invert": False}
        for step in spec.splits
        if isinstance(step, Split)
    ]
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
