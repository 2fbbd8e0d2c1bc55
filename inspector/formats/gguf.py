"""The tokenizer in a GGUF file, as llama.cpp runs it. Its rules by name are in `data/llama-cpp.toml`."""

import tomllib
from functools import cache
from typing import Any

from inspector.engine.patterns.known import PATTERNS, literal
from inspector.engine.spec import (
    AddedToken,
    Bpe,
    Charsmap,
    Decoding,
    Pattern,
    Prepend,
    Replace,
    Rewrite,
    Source,
    Spec,
    Split,
    Step,
    Strip,
    Translate,
    Unicode,
    Unigram,
    WordPiece,
)
from inspector.engine.tables import named_class
from inspector.errors import TokviewError
from inspector.formats.common import SPACE_MARK, UNMARK_SPACES, Reading, joined_merges, unspell_entries, unspell_merges
from inspector.formats.gguf_programs import Program, repaired_by_ollama
from inspector.formats.sentencepiece import UNKNOWN_PENALTY, PieceType, single_precision
from inspector.storage import DATA

_ROLE_KEYS = {"bos": "bos", "eos": "eos", "unk": "unknown", "sep": "seperator", "pad": "padding", "mask": "mask"}
_ADDED_TYPES = frozenset({PieceType.CONTROL, PieceType.UNKNOWN, PieceType.USER_DEFINED})
_PRE_KEY = "tokenizer.ggml.pre"
_TEMPLATE_KEY = "tokenizer.chat_template"


@cache
def llama_cpp_rules() -> dict[str, Any]:
    return tomllib.loads((DATA / "llama-cpp.toml").read_text("utf-8"))


class _Vocabulary:
    def __init__(self, metadata: dict[str, Any]) -> None:
        self.metadata = metadata
        self.keys = {key.removeprefix("tokenizer.ggml."): value for key, value in metadata.items()}
        if "tokens" not in self.keys:
            raise TokviewError("this GGUF file holds no vocabulary (of a split model, open the first part)")
        self.kind = self.keys.get("model")
        if self.kind not in llama_cpp_rules()["kinds"]:
            raise TokviewError(f"tokview does not implement the GGUF tokenizer kind {str(self.kind)[:40]!r}")
        self.pre = "gemma4" if self.kind == "gemma4" else self.keys.get("pre", "")
        named = (rules for rules in llama_cpp_rules()["pre"] if self.pre in rules["names"])
        self.named_rules = next(named, None) if self.kind in ("gpt2", "gemma4") else {}
        self.rules = llama_cpp_rules()["kinds"][self.kind] | (self.named_rules or {})
        # llama.cpp holds tokens as C strings, which end at a NUL.
        self.tokens = [token.partition("\0")[0] or f"[EMPTY_{id}]" for id, token in enumerate(self.keys["tokens"])]
        self.types = self.column("token_type", PieceType.NORMAL)
        ids = {role: self.keys.get(f"{key}_token_id") for role, key in _ROLE_KEYS.items()}
        ids = self.rules["ids"] | {role: id for role, id in ids.items() if id is not None and id < len(self.tokens)}
        self.role_ids: dict[str, int] = {role: id for role, id in ids.items() if 0 <= id < len(self.tokens)}

    def column(self, key: str, default: float) -> list[Any]:
        values = self.keys.get(key, [default] * len(self.tokens))
        if len(values) < len(self.tokens):
            raise TokviewError(f"it has {len(self.tokens):,} tokens but {len(values):,} values in {key}")
        return list(values[: len(self.tokens)])

    def option(self, key: str) -> Any:
        return self.keys.get(key, self.rules.get(key))

    def frame(self, role: str) -> tuple[int, ...]:
        is_added = role in self.rules.get("always_adds", ()) or (
            self.kind != "bert" and self.option(f"add_{role}_token")
        )
        return (self.role_ids[role],) if is_added and role in self.role_ids else ()


def read_gguf(metadata: dict[str, Any], program: Program | None = None) -> Reading:
    """A file that was found in a program's store is read as that program runs it, even where the file is at fault."""
    if program is Program.OLLAMA:
        metadata = repaired_by_ollama(metadata)
    reading = _read_metadata(metadata)
    if program and reading.lacks and not metadata.get(_PRE_KEY):
        spec = _read_metadata(metadata | {_PRE_KEY: "default"}).spec
        return Reading(spec, reading.lacks, f"it names no split, so it gets llama.cpp's default, as in {program}")
    return reading


def _read_metadata(metadata: dict[str, Any]) -> Reading:
    vocabulary = _Vocabulary(metadata)
    parts = {"llama": _scored_bpe, "bert": _wordpiece, "t5": _unigram}.get(str(vocabulary.kind), _merged_bpe)(
        vocabulary
    )
    spec = Spec(
        added=_added_tokens(vocabulary),
        longest_added_first=True,
        prefix_ids=vocabulary.frame("bos"),
        suffix_ids=vocabulary.frame("sep" if vocabulary.kind == "bert" else "eos"),
        roles={f"{role}_token": vocabulary.tokens[id] for role, id in vocabulary.role_ids.items()},
        chat_templates={
            key.removeprefix(_TEMPLATE_KEY).lstrip(".") or "default": text
            for key, text in metadata.items()
            if key.startswith(_TEMPLATE_KEY) and isinstance(text, str)
        },
        source=Source(f"GGUF ({vocabulary.kind}{', ' + vocabulary.pre if vocabulary.named_rules else ''})"),
        **parts,
    )
    if vocabulary.named_rules is not None:
        return Reading(spec)
    problem = f"names a split that tokview does not know, {vocabulary.pre[:40]!r}" if vocabulary.pre else "is missing"
    return Reading(spec, lacks=f"its tokenizer.ggml.pre {problem}")


def _prefix(vocabulary: _Vocabulary) -> list[Rewrite]:
    only_first = vocabulary.option("metaspace_prepend_scheme") == "first"
    wanted = vocabulary.option("add_space_prefix") if vocabulary.kind == "llama" else only_first
    return [Prepend(" ", only_first, only_first)] if wanted else []


def _scored_bpe(vocabulary: _Vocabulary) -> dict[str, Any]:
    scores = list(map(float, vocabulary.column("scores", 0.0)))
    unknown_id = vocabulary.role_ids.get("unk")
    model = Bpe(entries=vocabulary.tokens, scores=scores, space=SPACE_MARK, byte_fallback=True, unknown_id=unknown_id)
    prefix = _prefix(vocabulary)
    return {"model": model, "normalizers": (UNMARK_SPACES, *prefix), "decoding": Decoding("one" if prefix else "none")}


def _pattern_source(name: str) -> str:
    source: str = llama_cpp_rules()["patterns"].get(name) or PATTERNS[name].source
    for part, text in llama_cpp_rules()["parts"].items():
        source = source.replace(f"{{{part}}}", text)
    return source


def _merged_bpe(vocabulary: _Vocabulary) -> dict[str, Any]:
    rules = vocabulary.rules
    byte_level = not rules.get("marks_spaces")
    entries, reserved = unspell_entries(vocabulary.tokens) if byte_level else (vocabulary.tokens, frozenset[int]())
    if "merges" not in vocabulary.keys and not rules.get("merges_optional"):
        raise TokviewError("this GGUF file holds no merges")
    merges = joined_merges(vocabulary.keys.get("merges", ()))
    if byte_level:
        merges = unspell_merges(merges)
    if len(first_ranks := dict(zip(reversed(merges), reversed(range(len(merges)))))) < len(merges):
        # Of two equal merges llama.cpp keeps the first; the engine would keep the last.
        merges = [merge if first_ranks[merge] == rank else "" for rank, merge in enumerate(merges)]
    model = Bpe(
        entries=entries,
        reserved=reserved,
        merges=merges,
        byte_level=byte_level,
        byte_fallback=not byte_level,
        space="" if byte_level else SPACE_MARK,
        lookup=rules.get("lookup", "never"),
    )
    normalizers: list[Rewrite] = [Replace(literal(old), new) for old, new in rules.get("replace", ())]
    normalizers += [] if byte_level else [UNMARK_SPACES, *_prefix(vocabulary)]
    splits: list[Step] = [Split(Pattern(_pattern_source(name), "llama.cpp")) for name in rules.get("splits", ())]
    if vocabulary.option("metaspace_prepend_scheme") == "always":
        splits += [Replace(Pattern(r"\A(?=[^\n ])"), " "), Split(literal(" "), "join-next")]
    return {"model": model, "normalizers": tuple(normalizers), "splits": tuple(splits)}


def _wordpiece(vocabulary: _Vocabulary) -> dict[str, Any]:
    lowercase = vocabulary.keys.get("normalizer.lowercase", True)
    strip_accents = vocabulary.keys.get("normalizer.strip_accents", lowercase)
    # Lone marks go too, but only since llama.cpp has written these keys.
    strip_marks = strip_accents and any(key.startswith("normalizer.") for key in vocabulary.keys)
    tables = {"base-letters": strip_accents, "strip-marks": strip_marks, "lowercase": lowercase}
    unknown_id = vocabulary.role_ids.get("unk")
    return {
        "model": WordPiece(entries=vocabulary.tokens, space=SPACE_MARK, unknown_id=unknown_id, max_length=None),
        "normalizers": tuple(
            Translate(f"llama.cpp-{name}") for name in ("clean-controls", *filter(tables.get, tables))
        ),
        "splits": (Split(Pattern(" +"), "remove"), Split(Pattern(named_class("llama.cpp-stands-alone"))), Prepend(" ")),
        "decoding": Decoding("one"),
    }


def _unigram(vocabulary: _Vocabulary) -> dict[str, Any]:
    types, stored = vocabulary.types, vocabulary.column("scores", 0.0)
    matched = (PieceType.NORMAL, PieceType.USER_DEFINED, PieceType.UNUSED)
    lowest = min((score for score, kind in zip(stored, types) if kind == PieceType.NORMAL), default=0.0)
    model = Unigram(
        entries=vocabulary.tokens,
        scores=[0.0 if kind == PieceType.USER_DEFINED else float(score) for score, kind in zip(stored, types)],
        reserved=frozenset(id for id, kind in enumerate(types) if kind not in matched),
        space=SPACE_MARK,
        unknown_id=vocabulary.role_ids.get("unk"),
        unknown_score=single_precision(lowest - UNKNOWN_PENALTY),
        fuse_unknown=True,
    )
    steps: list[Rewrite] = [Unicode("NFC")] if vocabulary.keys.get("normalizer.nfc") else []
    if charsmap := vocabulary.keys.get("precompiled_charsmap"):
        steps.append(Charsmap(bytes(byte & 0xFF for byte in charsmap), by_grapheme=False))
    if vocabulary.keys.get("remove_extra_whitespaces"):
        steps += [Strip(True, True, only_spaces=True), Replace(Pattern(" {2,}"), " "), Prepend(" ")]
    elif vocabulary.keys.get("add_space_prefix"):
        # The prefix goes before the first character that is not a space, so a text of spaces alone gets none.
        steps.append(Replace(Pattern(r"\A(?= *[^ ])"), " "))
    return {"model": model, "normalizers": (*steps, UNMARK_SPACES), "decoding": Decoding("one")}


def _added_tokens(vocabulary: _Vocabulary) -> tuple[AddedToken, ...]:
    """llama.cpp overrides the stored type of some tokens by their text, and strips spaces by the model's name."""
    rules, present = llama_cpp_rules()["tokens"], set(vocabulary.tokens)
    types = dict(zip(vocabulary.tokens, vocabulary.types))
    controls = set(rules["always_control"])
    for role, names in rules["control_unless_named"].items():
        if not any(f"{key}_token_id" in vocabulary.keys for key in role.split("|")):
            controls.update([name for name in names if name in present][:1])
    types |= dict.fromkeys(controls & present, PieceType.CONTROL)
    for override in rules["overrides"]:
        if present.issuperset(override.get("beside", ())):
            types |= dict.fromkeys(present.intersection(override["tokens"]), PieceType[override["type"]])

    facts = {key: str(vocabulary.metadata.get(f"general.{key}", "")).lower() for key in ("name", "architecture")}
    facts["pre"] = vocabulary.pre
    applying = (rule for rule in rules["strip"] if any(w in facts[key] for key in facts for w in rule.get(key, ())))
    strip: dict[str, Any] = next(applying, {})
    return tuple(
        AddedToken(
            id,
            text,
            special=types[text] != PieceType.USER_DEFINED,
            lstrip=text == strip.get("left"),
            rstrip=text not in strip.get("right_except", [text]),
            ascii_spaces=True,
        )
        for id, text in enumerate(vocabulary.tokens)
        if types[text] in _ADDED_TYPES
    )
