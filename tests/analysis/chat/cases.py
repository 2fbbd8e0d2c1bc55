"""Conversations, and a small tokenizer that has a token for each marker of a template."""

import json
import re
from functools import cache

from msgspec.structs import replace

from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.chat.renderer import Renderer
from inspector.analysis.chat.review import ChatOptions, render_here, review_all
from inspector.engine.spec import AddedToken, Bpe, Spec
from inspector.engine.tokenizer import Tokenizer

ROLES = {"bos_token": "<|bos|>", "eos_token": "<|eos|>"}
_MARKER = re.compile(r"<[^\s<>'\"{}]{1,60}>|<</?SYS>>|<\|\"\|>|\[/?[A-Z][A-Z_]{2,30}\]")
# Some templates put these together from the role.
_ROLE_MARKERS = {"<|system|>", "<|user|>", "<|assistant|>", "<|tool|>", "<|developer|>"}


def said(role, content, **fields):
    return {"role": role, "content": content, **fields}


def call(arguments):
    return {"id": "call12345", "type": "function", "function": {"name": "get_weather", "arguments": arguments}}


def in_parts(messages):
    return [message | {"content": [{"type": "text", "text": message["content"]}]} for message in messages]


SYSTEM = said("system", "Answer in brief.")
ASKED, ANSWERED = said("user", "Où est Zürich?"), said("assistant", "En Suisse, près du lac.")
ASKED_AGAIN, ANSWERED_AGAIN = said("user", "And Kyoto?"), said("assistant", "In Japan: 京都.")
TURNS = [ASKED, ANSWERED, ASKED_AGAIN, ANSWERED_AGAIN]
CITY = {"type": "object", "properties": {"city": {"type": "string", "description": "A <city>"}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": "get_weather", "description": "Météo", "parameters": CITY}}]
RESULT = said("tool", "Sunny, 21 degrees", tool_call_id="call12345", name="get_weather")


def calling(arguments, content="", *, answered=True, **fields):
    messages = [ASKED, said("assistant", content, tool_calls=[call(arguments)], **fields), RESULT]
    if answered:
        messages.append(ANSWERED)
    return Conversation(messages, TOOLS)


def reasoning_in(field):
    first, second = ANSWERED | {field: "It is Swiss."}, ANSWERED_AGAIN | {field: "It is Japanese."}
    return Conversation([ASKED, first, ASKED_AGAIN, second])


THOUGHTS = [said("assistant", f"<think>\nThought {number}.\n</think>\n\nAnswer {number}.") for number in (1, 2)]
CONVERSATIONS = {
    "question": Conversation([ASKED]),
    "turns": Conversation(TURNS),
    "turns and a question": Conversation(TURNS[:3]),
    "system": Conversation([SYSTEM, *TURNS]),
    "same words": Conversation([said("user", "assistant"), said("assistant", "assistant")] * 2),
    "parts": Conversation(in_parts(TURNS)),
    "nulls": Conversation([message | {"tool_calls": None, "reasoning_content": None} for message in TURNS]),
    "tools": calling({"city": "Zürich"}),
    "tools and null content": calling({"city": "Zürich"}, None),
    "tools and text": calling({"city": "Zürich"}, "Let me look."),
    "arguments as JSON": calling(json.dumps({"city": "Bern"})),
    "reasoning": reasoning_in("reasoning"),
    "reasoning_content": reasoning_in("reasoning_content"),
    "thinking": reasoning_in("thinking"),
    "reasoning and a question": Conversation(reasoning_in("reasoning").messages[:3]),
    "reasoning and a result": calling({"city": "Zürich"}, reasoning="I should look.", answered=False),
    "reasoning and tools": calling({"city": "Zürich"}, reasoning="I should look."),
    "think tags": Conversation([ASKED, THOUGHTS[0], ASKED_AGAIN, THOUGHTS[1]]),
    "no thinking": Conversation(TURNS, None, {"enable_thinking": False}),
}

renderer_of = cache(Renderer)


@cache
def tokenizer_for(source, **changes):
    """Every other byte is a token of its own."""
    markers = sorted({*_MARKER.findall(source), *_ROLE_MARKERS, *ROLES.values()})
    added = tuple(AddedToken(id, marker) for id, marker in enumerate(markers, 256))
    model = Bpe(entries=[chr(byte) for byte in range(256)], byte_level=True, merges=[])
    return Tokenizer(replace(Spec(model=model, added=added, roles=ROLES), **changes), "bytes")


def reviewed(source, conversation, tokenizer=None, **options):
    if isinstance(conversation, list):
        conversation = Conversation(conversation)
    tokenizer = tokenizer or tokenizer_for(source)
    chat_options = ChatOptions(**options)
    rendered = render_here(tokenizer, renderer_of(source), conversation, chat_options)
    (reviewed,) = review_all(tokenizer, [rendered], chat_options)
    return reviewed


def trained_texts(review):
    """The text of each run of trained tokens."""
    pieces = [token.bytes if is_trained else b"\0" for token, is_trained in zip(review.tokens, review.trained)]
    return [run for run in b"".join(pieces).decode().split("\0") if run]
