"""The lists in a parsed paste: of numbers, of strings, or of records that each describe a token."""

import re
from collections.abc import Iterator

from inspector.text.pasted_ids.found import UNNAMED, Found, Piece, Role, role_of
from inspector.text.pasted_ids.syntax import Group, Item, Numbers, Quoted

_SHORTENED = "the list was shortened with ... when it was printed; print it whole, with .tolist()"
_ELLIPSES = ("...", "…")
_TRUTHS = {"True": 1, "true": 1, "1.": 1, "1.0": 1, "False": 0, "false": 0, "0.": 0, "0.0": 0}
_MASKS = (Role.ATTENTION_MASK, Role.LOSS_MASK)
_PER_TOKEN = (Role.IDS, Role.LABELS, *_MASKS)
_CHARACTERS_QUOTED = 40

# A record describes a token if it has a key of each kind. The first key of a kind is the one that is read.
_PIECE_KEYS = ("bytes", "piece", "token", "token_str", "text", "content")
_ID_KEYS = ("id", "token_id", "token")
_SIGNS_OF_A_TOKEN = ("piece", "logprob", "prob", "probs", "special")
# vLLM's --return-tokens-as-token-ids, and how OpenAI's completions write part of a character.
_ID_AS_TEXT = re.compile(r"token_id:([0-9]{1,18})")
_BYTES_AS_TEXT = re.compile(r"bytes:((?:\\x[0-9a-f]{2}|[ -~])+)")
# Each event of a streamed reply starts with this key.
_EVENT = "data"


def lists_in(whole: Group) -> list[Found]:
    """In the order of the paste."""
    found = []
    streamed: dict[str, Found] = {}
    for item in _without_log_tags(whole.items):
        is_part_of_a_row = isinstance(item.value, Group) and _is_streamed(item.key, item.value)
        for each in _lists_under(item, UNNAMED):
            if is_part_of_a_row and each.name in streamed:
                streamed[each.name].numbers.extend(each.numbers)
                streamed[each.name].pieces.extend(each.pieces)
                continue
            found.append(each)
            if is_part_of_a_row:
                streamed[each.name] = each
    return found


def not_an_id(word: str) -> str:
    return f"{word[:_CHARACTERS_QUOTED]!r} is not an id; give whole numbers, or a list of them in [brackets]"


def _is_streamed(key: str, group: Group) -> bool:
    return group.bracket == "{" and (key == _EVENT or _described_token(group) is not None)


def _without_log_tags(items: list[Item]) -> list[Item]:
    """A process id or a time, such as [4242], counts as a list only if the paste has no other."""
    kept = [item for item in items if not _is_log_tag(item)]
    if any(isinstance(item.value, Group) for item in kept):
        return kept
    return items


def _is_log_tag(item: Item) -> bool:
    group = item.value
    if not isinstance(group, Group) or group.bracket != "[" or group.ends_line or role_of(item.key) in _PER_TOKEN:
        return False
    return len(group.items) == 1 and _single_number(group.items[0].value) is not None


def _lists_under(item: Item, outer_name: str) -> Iterator[Found]:
    name = item.key or outer_name
    value = item.value
    if isinstance(value, Numbers):
        # With no brackets, as in `labels: -100 995`. One number alone is more likely a count.
        if role_of(item.key) in _PER_TOKEN and value.ends_line and len(value.values) > 1:
            yield Found(name, value.values, [])
        return
    if not isinstance(value, Group) or value.callee.endswith("Size") or name.startswith("top_"):
        return
    if token := _described_token(value):
        yield _of_pieces("tokens", [token])
    elif found := _as_list(value, name):
        yield found._replace(is_cut_short=not value.is_closed)
    else:
        for inner in value.items:
            yield from _lists_under(inner, name)


def _as_list(group: Group, name: str) -> Found | None:
    role = role_of(name)
    is_tuple_of_ids = group.bracket == "(" and not group.callee and role in _PER_TOKEN
    if group.bracket != "[" and not is_tuple_of_ids:
        return None
    values = [item.value for item in group.items]
    if not values:
        return Found(name, [], [])
    if any(isinstance(value, Group) for value in values):
        return _of_records(values, name)
    if any(item.key for item in group.items):
        return None
    if isinstance(values[0], Quoted):
        return _of_strings(values, name)
    starts_with_ids = isinstance(values[0], Numbers) and (len(values) == 1 or group.has_comma)
    if starts_with_ids or role in _PER_TOKEN or any(value in _ELLIPSES for value in values[1:]):
        return _of_numbers(values, name)
    return None


def _of_numbers(values: list[Group | Numbers | Quoted | str], name: str) -> Found:
    numbers = []
    for value in values:
        if isinstance(value, Numbers):
            numbers += value.values
        elif isinstance(value, str) and value in _TRUTHS and role_of(name) in _MASKS:
            numbers.append(_TRUTHS[value])
        else:
            return Found(name, numbers, [], _flaw_of(value))
    return Found(name, numbers, [])


def _flaw_of(value: object) -> str:
    if value in _ELLIPSES:
        return _SHORTENED
    if isinstance(value, Quoted):
        return not_an_id(value.source)
    return not_an_id(str(value))


def _of_strings(values: list[Group | Numbers | Quoted | str], name: str) -> Found | None:
    if name != UNNAMED and role_of(name) is not Role.IDS and "token" not in name.lower():
        return None
    pieces = []
    for value in values:
        if not isinstance(value, Quoted):
            return Found(name, [], pieces, _flaw_of(value))
        pieces.append(_piece_of(value.value()))
    return _of_pieces(name, pieces)


def _of_records(values: list[Group | Numbers | Quoted | str], name: str) -> Found | None:
    pieces = []
    for value in values:
        if value in _ELLIPSES:
            return Found(name, [], [], _SHORTENED)
        token = _described_token(value) if isinstance(value, Group) else None
        if token is None:
            return None
        pieces.append(token)
    return _of_pieces(name, pieces)


def _of_pieces(name: str, pieces: list[Piece]) -> Found:
    ids = [piece.id for piece in pieces if piece.id is not None]
    if len(ids) < len(pieces):
        return Found(name, [], pieces)
    return Found(name, ids, pieces)


def _described_token(group: Group) -> Piece | None:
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
            return Piece(written, id)
    return None if id is None else Piece("", id)


def _written(value: object) -> str | bytes | None:
    if isinstance(value, Quoted):
        return value.value()
    if isinstance(value, Group) and len(value.items) == 1:
        numbers = value.items[0].value
        if isinstance(numbers, Numbers) and all(0 <= byte <= 0xFF for byte in numbers.values):
            return bytes(numbers.values)
    return None


def _piece_of(written: str | bytes) -> Piece:
    text = written.decode("latin-1") if isinstance(written, bytes) else written
    if as_id := _ID_AS_TEXT.fullmatch(text):
        return Piece("", int(as_id[1]))
    if as_bytes := _BYTES_AS_TEXT.fullmatch(text):
        unescaped = re.sub(r"\\x([0-9a-f]{2})", lambda escape: chr(int(escape[1], 16)), as_bytes[1])
        return Piece(unescaped.encode("latin-1"))
    return Piece(written)


def _single_number(value: object) -> int | None:
    if isinstance(value, Numbers) and len(value.values) == 1:
        return value.values[0]
    return None
