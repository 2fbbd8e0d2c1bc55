"""How a data set's rows are laid out, as told from the first of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from inspector.analysis.chat.conversation import MESSAGE_KEYS
from inspector.analysis.data.sets.messages import ends_with_reply, is_conversation, unpacked
from inspector.errors import TokviewError

# As text, these are joined with no template, as TRL joins them.
_TRL_KEYS = ("prompt", "completion")
# The names of a prompt and of its completion.
_PAIRED_KEYS = (
    _TRL_KEYS,
    ("prompt", "response"),
    ("question", "answer"),
    ("question", "response"),
    ("instruction", "response"),
    ("query", "response"),
)
SIDES = ("chosen", "rejected")
_OPENAI_PAIR_KEYS = ("input", "preferred_output", "non_preferred_output")
_USUAL_TEXT_KEY = "text"
_OTHER_KEYS = ("input", "output", "context", "history", "system", "system_prompt", "tools")
USUAL_KEYS = frozenset({_USUAL_TEXT_KEY}).union(MESSAGE_KEYS, SIDES, _OTHER_KEYS, *_PAIRED_KEYS)
_FIELD_ADVICE = "--field names those with the text, and with --as-chat the last is the reply"
_KEYS_QUOTED = 12
_CHARACTERS_QUOTED = 40


class Layout(StrEnum):
    MESSAGES = "messages"
    SHAREGPT = "sharegpt"
    ALPACA = "alpaca"
    COMPLETION = "prompt-completion"
    PREFERENCE = "preference"
    TEXT = "text"


_TITLES = {
    Layout.MESSAGES: "OpenAI messages",
    Layout.SHAREGPT: "ShareGPT",
    Layout.ALPACA: "Alpaca",
    Layout.COMPLETION: "prompt and completion",
    Layout.PREFERENCE: "preference pairs",
    Layout.TEXT: "plain text",
}


class Shape(NamedTuple):
    """One way to read a row."""

    layout: Layout
    # The fields that every row must have. With none, a row is itself a list of messages or a text.
    keys: tuple[str, ...]
    # Whether a chat template is applied.
    is_chat: bool = True

    @property
    def is_prompts_alone(self) -> bool:
        """Then the model is to write the replies, and it is no fault that there are none."""
        return self.is_chat and self.keys == ("prompt",)

    @property
    def title(self) -> str:
        title = _TITLES[self.layout]
        if self.keys:
            title += f" ({quoted_keys(self.keys)})"
        if self.is_prompts_alone:
            return f"{title}, each with a generation prompt"
        if self.layout is Layout.TEXT or self.is_chat:
            return title
        return f"{title}, joined with no template"


class LayoutOptions(NamedTuple):
    """What the user has said of the layout."""

    layout: Layout | None = None
    fields: Sequence[str] = ()
    as_chat: bool = False


class UnclearLayout(TokviewError):
    """The user has to choose."""


def quoted_keys(keys: Sequence[str]) -> str:
    quoted = [f'"{key[:_CHARACTERS_QUOTED]}"' for key in keys[:_KEYS_QUOTED]]
    if len(keys) > _KEYS_QUOTED:
        quoted.append("…")
    return ", ".join(quoted)


def choose_shape(rows: Sequence[Any], options: LayoutOptions) -> Shape:
    """`rows` are the first that could be parsed."""
    if options.fields:
        shape = _shape_of_fields(rows, options.fields, as_chat=options.as_chat)
        if options.layout not in (None, shape.layout):
            raise TokviewError(f"--field gives {shape.title}, and not --layout {options.layout}")
        if shape.layout is Layout.COMPLETION:
            return shape
    else:
        shape = _only_shape(rows, options.layout)
    if not options.as_chat:
        return shape
    if not _could_be_chat(shape):
        raise TokviewError(f"--as-chat applies to nothing in {shape.title}")
    return shape._replace(is_chat=True)


def possible_shapes(rows: Sequence[Any]) -> list[Shape]:
    """All that a user could choose among."""
    shapes = list(_usual_shapes(rows))
    shapes += [shape._replace(is_chat=True) for shape in shapes if _could_be_chat(shape)]
    for key in _keys_of(rows):
        if any(isinstance(value, str) or is_conversation(value) for value in _values_of(rows, key)):
            shapes.append(_shape_of_field(rows, key))
    return list(dict.fromkeys(shapes))


def _could_be_chat(shape: Shape) -> bool:
    return not shape.is_chat and "prompt" in shape.keys and shape.layout is not Layout.TEXT


def _only_shape(rows: Sequence[Any], layout: Layout | None) -> Shape:
    counts = _usual_shapes(rows)
    if layout:
        counts = Counter({shape: count for shape, count in counts.items() if shape.layout is layout})
    elif any(shape.layout is not Layout.TEXT for shape in counts):
        # Many sets carry their rows once more, as one maker's text.
        counts = Counter({shape: count for shape, count in counts.items() if shape.layout is not Layout.TEXT})
    if not counts:
        raise UnclearLayout(_why_unknown(rows, layout))
    # A few rows of another layout are faults, and are reported as that. Half as many are no accident.
    most = max(counts.values())
    likely = [shape for shape, count in counts.items() if 2 * count >= most]
    if len(likely) > 1:
        titles = " or as ".join(shape.title for shape in likely)
        raise UnclearLayout(f"its rows could be read as {titles}; choose with --layout or --field")
    return likely[0]


def _why_unknown(rows: Sequence[Any], layout: Layout | None) -> str:
    if is_conversation(list(rows)):
        return "it holds the messages of one conversation, which `tokview chat` reads"
    keys = _keys_of(rows)
    if not keys:
        return "its rows are neither objects, nor lists of messages, nor texts"
    fault = f"are not in the layout {layout}" if layout else "are in no known layout"
    return f"its rows {fault}. They have {quoted_keys(keys)}; {_FIELD_ADVICE}"


def _usual_shapes(rows: Sequence[Any]) -> Counter[Shape]:
    counts: Counter[Shape] = Counter()
    for row in rows:
        if isinstance(row, dict):
            counts.update(_shapes_of({key: unpacked(value) for key, value in row.items() if value is not None}))
        elif isinstance(row, str):
            counts[Shape(Layout.TEXT, (), is_chat=False)] += 1
        elif is_conversation(row):
            counts[_messages_shape(row, ())] += 1
    return counts


def _shapes_of(fields: Mapping[str, Any]) -> list[Shape]:
    shapes = _well_named_shapes(fields)
    # These names say little, and count only where no others do.
    if not shapes and "input" in fields and "output" in fields:
        shapes.append(Shape(Layout.COMPLETION, ("input", "output")))
    if not shapes and is_conversation(fields.get("prompt")):
        shapes.append(_messages_shape(fields["prompt"], ("prompt",)))
    if isinstance(fields.get(_USUAL_TEXT_KEY), str):
        shapes.append(Shape(Layout.TEXT, (_USUAL_TEXT_KEY,), is_chat=False))
    return shapes


def _well_named_shapes(fields: Mapping[str, Any]) -> list[Shape]:
    shapes = []
    is_preference = all(side in fields for side in SIDES)
    if is_preference:
        shapes.append(_preference_shape(fields))
    for key in MESSAGE_KEYS:
        messages = fields.get(key)
        is_only_a_prompt = is_preference and not ends_with_reply(messages)
        if isinstance(messages, list) and messages and not is_only_a_prompt:
            shapes.append(_messages_shape(messages, (key,)))
    if "instruction" in fields and "output" in fields:
        shapes.append(Shape(Layout.ALPACA, ("instruction", "output")))
    for keys in _PAIRED_KEYS:
        if all(key in fields for key in keys):
            is_joined = keys == _TRL_KEYS and isinstance(fields["prompt"], str)
            shapes.append(Shape(Layout.COMPLETION, keys, is_chat=not is_joined))
    if all(key in fields for key in _OPENAI_PAIR_KEYS):
        shapes.append(Shape(Layout.PREFERENCE, _OPENAI_PAIR_KEYS))
    return shapes


def _preference_shape(fields: Mapping[str, Any]) -> Shape:
    chosen = fields["chosen"]
    if isinstance(chosen, list) and len(chosen) > 1 and not isinstance(fields.get("prompt"), list):
        # Each side is the whole conversation, and any "prompt" only repeats its start.
        return Shape(Layout.PREFERENCE, SIDES)
    for key in (*MESSAGE_KEYS, "prompt", "instruction", "question"):
        if key in fields:
            is_joined = key == "prompt" and isinstance(fields[key], str) and isinstance(chosen, str)
            return Shape(Layout.PREFERENCE, (key, *SIDES), is_chat=not is_joined)
    return Shape(Layout.PREFERENCE, SIDES, is_chat=not isinstance(chosen, str))


def _messages_shape(messages: list[Any], keys: tuple[str, ...]) -> Shape:
    first = messages[0]
    is_sharegpt = isinstance(first, dict) and "from" in first and "role" not in first
    return Shape(Layout.SHAREGPT if is_sharegpt else Layout.MESSAGES, keys)


def _shape_of_fields(rows: Sequence[Any], keys: Sequence[str], *, as_chat: bool) -> Shape:
    """Several are joined, each on a new line. As a chat, the last is the reply to the others."""
    # A table's usual names have lost their capitals.
    known = _keys_of(rows)
    keys = [key.lower() if key not in known and key.lower() in known else key for key in keys]
    shapes = [_shape_of_field(rows, key) for key in keys]
    if len(set(keys)) < len(keys):
        raise TokviewError("--field names a field twice")
    if len(shapes) == 1:
        return shapes[0]
    if as_chat:
        return Shape(Layout.COMPLETION, tuple(keys))
    return Shape(Layout.TEXT, tuple(keys), is_chat=False)


def _shape_of_field(rows: Sequence[Any], key: str) -> Shape:
    values = _values_of(rows, key)
    if not values:
        raise UnclearLayout(f"its first rows have no {quoted_keys([key])}. They have {quoted_keys(_keys_of(rows))}")
    for value in values:
        if is_conversation(value):
            return _messages_shape(value, (key,))
    return Shape(Layout.TEXT, (key,), is_chat=False)


def _keys_of(rows: Sequence[Any]) -> list[str]:
    keys: dict[str, None] = {}
    for row in rows:
        if isinstance(row, dict):
            keys |= dict.fromkeys(row)
    return list(keys)


def _values_of(rows: Sequence[Any], key: str) -> list[Any]:
    return [unpacked(row[key]) for row in rows if isinstance(row, dict) and key in row]
