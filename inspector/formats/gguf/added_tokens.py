"""A GGUF's added tokens. llama.cpp overrides some types by the token's text, and strips spaces by the model's name."""

from inspector.engine.spec import AddedToken
from inspector.formats.gguf.rules import StripRule, TokenRules, token_rules
from inspector.formats.gguf.vocabulary import GgufVocabulary
from inspector.formats.sentencepiece_proto import PieceType

_ADDED_TYPES = frozenset({PieceType.CONTROL, PieceType.UNKNOWN, PieceType.USER_DEFINED})


def added_tokens(vocabulary: GgufVocabulary) -> tuple[AddedToken, ...]:
    rules = token_rules()
    types = _types_by_text(vocabulary, rules)
    strip = _strip_rule(vocabulary, rules)
    tokens = []
    for id, text in enumerate(vocabulary.tokens):
        if types[text] not in _ADDED_TYPES:
            continue
        token = AddedToken(
            id,
            text,
            special=types[text] != PieceType.USER_DEFINED,
            lstrip=strip.strips_left(text),
            rstrip=strip.strips_right(text),
            ascii_spaces=True,
        )
        tokens.append(token)
    return tuple(tokens)


def _types_by_text(vocabulary: GgufVocabulary, rules: TokenRules) -> dict[str, int]:
    types = dict(zip(vocabulary.tokens, vocabulary.types))

    def set_type(texts: list[str], type: PieceType) -> None:
        for text in texts:
            if text in types:
                types[text] = type

    set_type(rules.always_control, PieceType.CONTROL)
    for role_names, candidates in rules.control_unless_named.items():
        if not _names_a_token(vocabulary, role_names.split("|")):
            present = [text for text in candidates if text in types]
            set_type(present[:1], PieceType.CONTROL)
    for override in rules.overrides:
        if all(text in types for text in override.beside):
            set_type(override.tokens, PieceType[override.type])
    return types


def _names_a_token(vocabulary: GgufVocabulary, role_names: list[str]) -> bool:
    return any(f"{name}_token_id" in vocabulary.keys for name in role_names)


def _strip_rule(vocabulary: GgufVocabulary, rules: TokenRules) -> StripRule:
    name = str(vocabulary.keys.get("general.name", "")).lower()
    architecture = str(vocabulary.keys.get("general.architecture", "")).lower()
    for rule in rules.strip:
        if _mentions(name, rule.name) or _mentions(architecture, rule.architecture):
            return rule
        if _mentions(vocabulary.pre, rule.pre):
            return rule
    return StripRule()


def _mentions(text: str, words: list[str]) -> bool:
    return any(word in text for word in words)
