"""Renders a conversation with a chat template."""

import json
from bisect import bisect_right
from enum import StrEnum
from typing import Any, NamedTuple

from inspector import jobs
from inspector.analysis.chat.content import content_spans, with_brackets
from inspector.analysis.chat.conversation import Conversation, Message
from inspector.errors import TokviewError
from inspector.text.buffer import Span

_SECONDS_ALLOWED = 3
# A long conversation is allowed one more second for each this many characters.
_CHARACTERS_A_SECOND = 2_000_000
_SAMPLE_REPLY = {"role": "assistant", "content": "Hello there."}


class Origin(StrEnum):
    TEMPLATE = "template"
    CONTENT = "content"


class Rendering(NamedTuple):
    text: str
    content: list[Span]
    # The prompt that asks for a reply, and the same with the reply written in; None if the template refuses either.
    prompt_and_reply: tuple[str, str] | None

    def origin(self, start: int, end: int) -> Origin:
        """A token that has any of the content in it counts as content."""
        starting_earlier = bisect_right(self.content, (end, 0))
        if start == end or not starting_earlier:
            return Origin.TEMPLATE
        _, content_end = self.content[starting_earlier - 1]
        return Origin.CONTENT if content_end > start else Origin.TEMPLATE


def start_rendering(
    template: str, conversation: Conversation, roles: dict[str, str], *, generation_prompt: bool
) -> jobs.Job[Rendering]:
    """`roles` has the text of "bos_token" and the like."""
    variables = {**roles, "tools": conversation.tools, "documents": None, **conversation.variables}

    def context(messages: list[Message], *, prompts: bool) -> dict[str, Any]:
        return variables | {"messages": messages, "add_generation_prompt": prompts}

    answered = conversation.messages
    if conversation.awaits_reply or len(answered) == 1:
        answered = [*answered, _SAMPLE_REPLY]
    contexts = [
        context(conversation.messages, prompts=generation_prompt),
        context(with_brackets(conversation.messages), prompts=generation_prompt),
        context(answered[:-1], prompts=True),
        context(answered, prompts=False),
    ]
    # As JSON, because pickle cannot nest as deeply as the user's JSON may.
    contexts_json = json.dumps(contexts)
    seconds = _SECONDS_ALLOWED + (len(template) + len(contexts_json)) / _CHARACTERS_A_SECOND
    job = jobs.start(_render, template, contexts_json)
    job.limit(seconds, TokviewError(f"the chat template was stopped after running for {seconds:.1f} seconds"))
    return job


def _render(template: str, contexts_json: str) -> Rendering:
    from inspector.analysis.chat.sandbox import render_each  # Only the job's process needs Jinja.

    contexts = json.loads(contexts_json)
    text, bracketed, prompt, answered = render_each(template, contexts)
    assert text is not None
    content = content_spans(text, bracketed, contexts[0]["messages"])
    if prompt is None or answered is None:
        return Rendering(text, content, None)
    return Rendering(text, content, (prompt, answered))
