"""The older layouts, `vocab.json` with `merges.txt` and BERT's `vocab.txt`, read by way of tokenizer.json."""

import tomllib
from typing import Any

from inspector.errors import TokviewError
from inspector.formats.common import Reading, lines_of
from inspector.formats.model_folder import Sidecars
from inspector.formats.tokenizer_json import read_tokenizer_json
from inspector.storage import DATA

_BERT_SPECIALS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")


def read_vocab_and_merges(vocab: dict[str, int], merges_text: str, sidecars: Sidecars) -> Reading:
    styles = tomllib.loads((DATA / "vocab-styles.toml").read_text("utf-8"))["style"]
    stated = str(sidecars.config.get("tokenizer_class") or "").removesuffix("Fast")
    by_class = next((style for style in styles if stated in style["classes"]), None)
    style = by_class or next(style for style in styles if all(token in vocab for token in style["telltales"]))
    document: dict[str, Any] = style["tokenizer"]
    merges = [line for line in lines_of(merges_text) if line.strip()]
    if not merges:
        raise TokviewError("the merges.txt beside it is empty")
    document["model"] = {"type": "BPE", "vocab": vocab, "merges": merges, **document.get("model", {})}
    document["added_tokens"] = [{"special": True, **token} for token in style["specials"] if token["content"] in vocab]
    if frame := style.get("frame"):
        first, last = ([token, vocab[token]] for token in frame)
        document["post_processor"] = {"type": "BertProcessing", "cls": first, "sep": last}
    if document["pre_tokenizer"]["type"] == "ByteLevel":
        document["pre_tokenizer"]["add_prefix_space"] = bool(sidecars.config.get("add_prefix_space"))
    spec = read_tokenizer_json(document, "vocab.json").spec
    if stated and not by_class:
        return Reading(spec, lacks=f"tokview does not know the rules of its tokenizer class, {stated[:40]}")
    return Reading(spec, lacks="" if by_class and by_class is not styles[-1] else style["name"], assumed=True)


def read_vocab_txt(text: str, sidecars: Sidecars) -> Reading:
    config = sidecars.config
    stated = str(config.get("tokenizer_class") or "Bert")
    if "Japanese" in stated or not any(name in stated for name in ("Bert", "Electra", "MPNet", "LayoutLM", "DPR")):
        raise TokviewError(f"tokview does not know the rules of its tokenizer class, {stated[:40]}")
    vocab = {line.rstrip(): id for id, line in enumerate(lines_of(text.rstrip("\r\n")))}
    # With no config to say so, an uncased vocabulary shows itself by having no capitals.
    is_uncased = not any(entry != entry.lower() for entry in vocab if entry.isascii() and entry.isalpha())
    frame = [sidecars.roles.get(role, default) for role, default in (("cls_token", "[CLS]"), ("sep_token", "[SEP]"))]
    document = {
        "model": {"type": "WordPiece", "vocab": vocab, "unk_token": "[UNK]", "continuing_subword_prefix": "##"},
        "added_tokens": [{"content": token, "special": True} for token in _BERT_SPECIALS if token in vocab],
        "normalizer": {
            "type": "BertNormalizer",
            "lowercase": config.get("do_lower_case", is_uncased),
            "strip_accents": config.get("strip_accents"),
            "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "decoder": {"type": "WordPiece"},
    }
    if all(token in vocab for token in frame):
        first, last = ([token, vocab[token]] for token in frame)
        document["post_processor"] = {"type": "BertProcessing", "cls": first, "sep": last}
    return read_tokenizer_json(document, "vocab.txt")
