"""Renders a conversation, and finds which parts of the result are the messages' own content."""

import json
import re
import subprocess
import sys
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from inspector.analysis.chat.conversation import Conversation, Message
from inspector.engine.spec import Spec
from inspector.errors import TokviewError

SECONDS_ALLOWED = 3
_SAMPLE_REPLY = {"role": "assistant", "content": "Hello there."}
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"


class Rendering(NamedTuple):
    text: str
    # Byte spans.
    content: list[tuple[int, int]]
    # The prompt that asks for a reply, and the same with the reply written in; None if the template refuses either.
    prompt_and_reply: tuple[str, str] | None


def template_of(spec: Spec, conversation: Conversation, name: str) -> str:
    templates = spec.chat_templates
    if template := (conversation.tools is not None and templates.get("tool_use")) or templates.get("default"):
        return template
    raise TokviewError(
        f"{name} comes with no chat template. Open the model's folder, repo or GGUF, or give --template."
    )


def _run(template: str, contexts: list[dict[str, Any]]) -> list[dict[str, str]]:
    request = json.dumps({"template": template, "contexts": contexts})
    # By path and with -P, so that nothing in the current folder can stand in for a module.
    command = [sys.executable, "-P", str(Path(__file__).with_name("sandbox.py"))]
    allowed = SECONDS_ALLOWED + len(request) / 2e6
    try:
        done = subprocess.run(command, input=request.encode(), capture_output=True, timeout=allowed, check=True)
    except subprocess.TimeoutExpired:
        raise TokviewError(f"the chat template was stopped after running for {allowed:.1f} seconds") from None
    except subprocess.CalledProcessError:
        raise TokviewError("the chat template was stopped: it uses too much memory") from None
    return list(json.loads(done.stdout))


def _map_content(messages: list[Message], change: Callable[[str], str]) -> list[Message]:
    def changed(content: Any) -> Any:
        if isinstance(content, list):
            return [{**p, "text": changed(p["text"])} if isinstance(p, dict) and "text" in p else p for p in content]
        return change(content) if isinstance(content, str) else content

    return [
        {key: changed(v) if key in ("content", "reasoning_content") else v for key, v in m.items()} for m in messages
    ]


def _bracketed(content: str) -> str:
    """Inside any blanks at the ends, so that a template's `trim` still trims."""
    core = content.strip()
    return content.replace(core, _OPEN + core + _CLOSE, 1) if core else content


def _content_spans(text: str, bracketed: str | None, messages: list[Message]) -> list[tuple[int, int]]:
    spans, at = [], 0
    if bracketed is not None and bracketed.replace(_OPEN, "").replace(_CLOSE, "") == text:
        parts = re.split(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}", bracketed)
        if not re.search(f"[{_OPEN}{_CLOSE}]", "".join(parts)):
            edges = list(accumulate(len(part.encode()) for part in parts))
            return list(zip(edges[0::2], edges[1::2]))
    # The template takes the content apart, as reasoning models do; what it keeps is sought a line at a time.
    data, contents = text.encode(), list[str]()

    def note(content: str) -> str:
        contents.append(content.strip())
        return content

    _map_content(messages, note)
    for content in contents:
        for part in [content] if content.encode() in data[at:] else re.split(r"\n|</?think>", content):
            if part.strip() and (found := data.find(part.strip().encode(), at)) >= 0:
                spans.append((found, at := found + len(part.strip().encode())))
    return spans


def render(spec: Spec, template: str, conversation: Conversation, *, generation_prompt: bool) -> Rendering:
    messages = conversation.messages
    has_reply = len(messages) > 1 and messages[-1]["role"] == "assistant"
    answered = messages if has_reply else [*messages, _SAMPLE_REPLY]
    shared = {**spec.roles, "tools": conversation.tools, "documents": None, **conversation.variables}
    variants = [
        (messages, generation_prompt),
        (_map_content(messages, _bracketed), generation_prompt),
        (answered[:-1], True),
        (answered, False),
    ]
    real, bracketed, prompt, reply = _run(
        template, [shared | {"messages": m, "add_generation_prompt": g} for m, g in variants]
    )
    if "error" in real:
        raise TokviewError(f"the chat template failed: {real['error']}")
    pair = (prompt["text"], reply["text"]) if "text" in prompt and "text" in reply else None
    return Rendering(real["text"], _content_spans(real["text"], bracketed.get("text"), messages), pair)
