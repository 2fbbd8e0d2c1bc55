"""The lists in a parsed paste: of numbers, of strings, or of records that each describe a token."""

import re
from collections.abc import Iterator

from inspector.text.pasted_ids.found import (
    LOG_TAGS,
    LOOSE_NUMBERS,
    TUPLES,
    UNNAMED,
    FoundList,
    LoggedPiece,
    Role,
    role_of,
)
from inspector.text.pasted_ids.syntax import Brackets, Item, Numbers, Quoted, Value

_SHORTENED = "the list was shortened with ... when it was printed; print it whole, with .tolist()"
_MIXED = "a list holds both numbers and lists, so it is unclear which are the ids"
_ELLIPSES = ("...", "…")
_TRUTHS = {"True": 1, "true": 1, "False": 0, "false": 0}
_NOTHING = ("None", "null")
_MASKS = (Role.ATTENTION_MASK, Role.LOSS_MASK)
_PER_TOKEN = (Role.IDS, Role.LABELS, *_MASKS)
_CHARACTERS_QUOTED = 40
_BYTES = range(256)

# A record describes a token if it has a key of each kind. The first key of a kind is the one that is read.
_PIECE_KEYS = ("bytes", "piece", "token", "token_str", "text", "content")
_ID_KEYS = ("id", "token_id", "token")
_SIGNS_OF_A_TOKEN = ("piece", "logprob", "prob", "probs", "special")
# vLLM's --return-tokens-as-token-ids, and how OpenAI's completions write part of a character.
_ID_AS_TEXT = re.compile(r"token_id:([0-9]{1,18})")
_BYTES_AS_TEXT = re.compile(r"bytes:((?:\\x[0-9a-f]{2}|[ -~])+)")
_ALTERNATIVES = re.compile(r"(^|_)top_")
# An id that went through a float or a string on its way to the log.
_WHOLE_NUMBER = re.compile(r"""["']?(-?[0-9]{1,18})(?:\.0*)?["']?""")
# Each event of a streamed reply starts with this key.
_EVENT = "data"


def lists_in(whole: Brackets) -> list[FoundList]:
    """In the order of the paste, with those that are `DOUBTFUL`."""
    found = []
    streamed: dict[str, FoundList] = {}
    is_all_numbers = _is_all_numbers(whole)
    for item in _with_single_ids_as_lists(whole.items):
        if is_all_numbers and isinstance(item.value, Numbers):
            found.append(FoundList(LOOSE_NUMBERS, item.value.values, []))
            continue
        is_part_of_a_row = isinstance(item.value, Brackets) and _is_streamed(item.key, item.value)
        for each in _lists_under(item, UNNAMED):
            if is_part_of_a_row and each.name in streamed:
                streamed[each.name].numbers.extend(each.numbers)
                streamed[each.name].pieces.extend(each.pieces)
                continue
            found.append(each)
            if is_part_of_a_row:
                streamed[each.name] = each
    return found


def _with_single_ids_as_lists(items: list[Item]) -> Iterator[Item]:
    """`ids: 318` alone is more likely a count, but beside `ids: 15496 995` it is a row."""
    names_of_rows = {item.key for item in items if _is_bare_row(item)}
    for key, value in items:
        if key in names_of_rows and isinstance(value, Numbers) and value.ends_line:
            yield Item(key, Brackets(bracket="[", items=[Item("", value)], is_closed=True))
        else:
            yield Item(key, value)


def _is_bare_row(item: Item) -> bool:
    """One with no brackets, as in `labels: -100 995`."""
    key, value = item
    return isinstance(value, Numbers) and role_of(key) in _PER_TOKEN and value.ends_line and len(value.values) > 1


def not_an_id(word: str) -> str:
    return f"{word[:_CHARACTERS_QUOTED]!r} is not an id; give whole numbers, or a list of them in [brackets]"


def _is_streamed(key: str, group: Brackets) -> bool:
    return group.bracket == "{" and (key == _EVENT or _described_token(group) is not None)


def _is_all_numbers(group: Brackets) -> bool:
    """With no words around it, even a lone number could be an id."""
    return all(not key and isinstance(value, Numbers | Brackets) for key, value in group.items)


def _lists_under(item: Item, outer_name: str) -> Iterator[FoundList]:
    # A number as a key is a row's index.
    name = item.key if item.key and not item.key.isdecimal() else outer_name
    value = item.value
    if isinstance(value, Numbers):
        if _is_bare_row(item):
            yield FoundList(name, value.values, [])
        elif len(value.values) > 1 and role_of(name) is not Role.SOMETHING_ELSE:
            yield FoundList(LOOSE_NUMBERS, value.values, [])
        return
    if not isinstance(value, Brackets) or value.callee.endswith("Size") or _ALTERNATIVES.search(name):
        return
    if value.is_log_tag:
        yield _of_numbers([inner.value for inner in value.items], LOG_TAGS)
    elif token := _described_token(value):
        yield _of_pieces("tokens", [token])
    elif found := _as_list(value, name):
        yield found._replace(is_cut_short=not value.is_closed)
    else:
        inner_items = value.items
        if numbers := _numbers_before_cut(value):
            yield FoundList(name, numbers, [], is_cut_short=True)
            inner_items = value.items[1:]
        for inner in inner_items:
            yield from _lists_under(inner, name)


def _numbers_before_cut(group: Brackets) -> list[int]:
    """A log may cut a long line short. The list then stays open, and seems to hold all the lines after it."""
    if group.bracket != "[" or group.is_closed or not group.items:
        return []
    first = group.items[0].value
    if isinstance(first, Numbers) and first.ends_line:
        return first.values
    return []


def _as_list(group: Brackets, name: str) -> FoundList | None:
    role = role_of(name)
    values = [item.value for item in group.items]
    is_tuple = group.bracket == "(" and not group.callee
    if is_tuple and role is Role.UNKNOWN and _is_tuple_of_numbers(group):
        return _of_numbers(values, TUPLES if name == UNNAMED else name)
    if group.bracket != "[" and not (is_tuple and role in _PER_TOKEN):
        return None
    if not values:
        return FoundList(name, [], [])
    if any(isinstance(value, Brackets) for value in values):
        has_numbers = any(isinstance(value, Numbers) for value in values)
        if has_numbers and group.is_closed and _is_all_numbers(group):
            return FoundList(name, [], [], _MIXED)
        return _of_records(values, name)
    if any(item.key for item in group.items):
        return None
    # Under a name such as `input_ids`, "15" is an id, and not the token that spells 15.
    is_numeric = role in _PER_TOKEN and (role is not Role.IDS or name.lower().endswith("ids"))
    if isinstance(values[0], Quoted) and not is_numeric:
        return _of_strings(values, name)
    starts_with_ids = isinstance(values[0], Numbers) and (len(values) == 1 or group.has_comma)
    if starts_with_ids or role in _PER_TOKEN or any(value in _ELLIPSES for value in values[1:]):
        return _of_numbers(values, name)
    return None


def _is_tuple_of_numbers(group: Brackets) -> bool:
    """Prose has (3) and (3 of 4), where Python has (3,) and (3, 4)."""
    if not group.items:
        return False
    first, *others = [item.value for item in group.items]
    if not isinstance(first, Numbers) or not all(isinstance(value, Numbers) or value in _ELLIPSES for value in others):
        return False
    return group.has_comma or len(first.values) > 1


def _of_numbers(values: list[Value], name: str) -> FoundList:
    numbers = []
    for value in values:
        if isinstance(value, Numbers):
            numbers += value.values
        elif isinstance(value, str) and value in _TRUTHS and role_of(name) in _MASKS:
            numbers.append(_TRUTHS[value])
        elif whole := _WHOLE_NUMBER.fullmatch(_source_of(value)):
            numbers.append(int(whole[1]))
        else:
            return FoundList(name, numbers, [], _flaw_of(value))
    return FoundList(name, numbers, [])


def _flaw_of(value: object) -> str:
    if value in _ELLIPSES:
        return _SHORTENED
    return not_an_id(_source_of(value))


def _source_of(value: object) -> str:
    return value.source if isinstance(value, Quoted) else str(value)


def _of_strings(values: list[Value], name: str) -> FoundList | None:
    if name != UNNAMED and role_of(name) is not Role.IDS and "token" not in name.lower():
        return None
    pieces: list[LoggedPiece] = []
    for value in values:
        if not isinstance(value, Quoted):
            return FoundList(name, [], pieces, _flaw_of(value))
        pieces.append(_piece_of(value.value()))
    return _of_pieces(name, pieces)


def _of_records(values: list[Value], name: str) -> FoundList | None:
    if any(value in _ELLIPSES for value in values):
        return FoundList(name, [], [], _SHORTENED)
    pieces = []
    for value in values:
        if value in _NOTHING:
            # A prompt's first token has no logprob.
            continue
        if not isinstance(value, Brackets):
            return None
        token = _described_token(value) or _sampled_token(value) or _paired_token(value, name)
        if token is None:
            return None
        pieces.append(token)
    return _of_pieces(name, pieces)


def _of_pieces(name: str, pieces: list[LoggedPiece]) -> FoundList:
    ids = [piece.id for piece in pieces if piece.id is not None]
    if len(ids) < len(pieces):
        return FoundList(name, [], pieces)
    return FoundList(name, ids, pieces)


def _described_token(group: Brackets) -> LoggedPiece | None:
    """Such as {"id": 17250, "piece": "Hi"}, or {"token": "Hi", "logprob": -0.1, "bytes": [72, 105]}."""
    if group.bracket != "{" and not group.callee:
        return None
    fields = dict(group.items)
    ids = [_single_number(fields.get(key)) for key in _ID_KEYS]
    id = next((each for each in ids if each is not None), None)
    has_sign = any(key in fields for key in _SIGNS_OF_A_TOKEN)
    is_plain_pair = "token" in fields and (id is not None or "bytes" in fields)
    if not has_sign and not is_plain_pair:
        return None
    for key in _PIECE_KEYS:
        written = _written(fields.get(key))
        if written is not None and id is None:
            return _piece_of(written)
        if written is not None:
            return LoggedPiece(written, id)
    return None if id is None else LoggedPiece("", id)


def _sampled_token(group: Brackets) -> LoggedPiece | None:
    """vLLM's {17250: Logprob(decoded_token='Hi'), …}, where the alternatives come after the token itself."""
    if group.bracket != "{" or not group.items:
        return None
    key, logprob = group.items[0]
    if not (key.isascii() and key.isdecimal()) or not isinstance(logprob, Brackets) or logprob.callee != "Logprob":
        return None
    return LoggedPiece(_written(dict(logprob.items).get("decoded_token")) or "", int(key))


def _paired_token(group: Brackets, name: str) -> LoggedPiece | None:
    """(17250, 'Hi') in either order, or SGLang's [logprob, id, text]."""
    if group.bracket == "{" or group.callee:
        return None
    values = [item.value for item in group.items]
    runs = [value.values for value in values if isinstance(value, Numbers)]
    texts = [value.value() for value in values if isinstance(value, Quoted)]
    if len(runs) != 1 or len(texts) > 1:
        return None
    if name.endswith("token_logprobs"):
        return LoggedPiece(texts[0] if texts else "", runs[0][-1])
    if texts and len(runs[0]) == 1 and len(values) == len(runs) + len(texts):
        return LoggedPiece(texts[0], runs[0][0])
    return None


def _written(value: object) -> str | bytes | None:
    if isinstance(value, Quoted):
        return value.value()
    if isinstance(value, Brackets) and len(value.items) == 1:
        numbers = value.items[0].value
        if isinstance(numbers, Numbers) and all(byte in _BYTES for byte in numbers.values):
            return bytes(numbers.values)
    return None


def _piece_of(written: str | bytes) -> LoggedPiece:
    text = written.decode("latin-1") if isinstance(written, bytes) else written
    if as_id := _ID_AS_TEXT.fullmatch(text):
        return LoggedPiece("", int(as_id[1]))
    if as_bytes := _BYTES_AS_TEXT.fullmatch(text):
        unescaped = re.sub(r"\\x([0-9a-f]{2})", lambda escape: chr(int(escape[1], 16)), as_bytes[1])
        return LoggedPiece(unescaped.encode("latin-1"))
    return LoggedPiece(written)


def _single_number(value: object) -> int | None:
    if isinstance(value, Numbers) and len(value.values) == 1:
        return value.values[0]
    return None
