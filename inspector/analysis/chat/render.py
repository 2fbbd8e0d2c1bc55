"""A rendered conversation, and the job that makes one within limits."""

import json
from bisect import bisect_right
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from inspector import jobs
from inspector.analysis.chat.content import Snippet
from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.chat.unread import UnreadField
from inspector.errors import TokviewError
from inspector.text.buffer import Span

_SECONDS_ALLOWED = 3
# A long conversation is allowed one more second for each this many characters.
_CHARACTERS_A_SECOND = 500_000


class Origin(StrEnum):
    TEMPLATE = "template"
    CONTENT = "content"


class Reply(NamedTuple):
    message: int
    start: int
    end: int
    # The marker that it ends with. Empty if that is missing, and None if none is due.
    end_marker: str | None
    # How many bytes at its end are end markers, and the blanks between them.
    ending_size: int = 0

    @property
    def ending_start(self) -> int:
        return self.end - self.ending_size


class Rendering(NamedTuple):
    """Offsets are in bytes."""

    text: str
    content: list[Span]
    # The prompt that asks for a reply, and the same with the reply written in; None if the template refuses either.
    prompt_and_reply: tuple[str, str] | None
    # Whether that prompt shows earlier reasoning which is left out once the reply is written in.
    forgets_reasoning: bool
    # None if they cannot be found, for the reason in `why_unknown`.
    replies: list[Reply] | None
    why_unknown: str
    # What `{% generation %}` encloses; None if the template has no such marks.
    generation: list[Span] | None
    dropped: list[Snippet]
    # What is left out too, though it holds no snippet.
    unread_fields: list[UnreadField]
    drops_tools: bool
    # The indexes of the messages with a role that is neither usual nor tested for by the template.
    unknown_roles: list[int]
    # Whether the template writes `eos_token`, which is not defined.
    lacks_eos: bool
    # Whether the model ends a reply by opening the next turn, so that the last reply has no end token.
    stops_at_next_turn: bool

    def origin(self, start: int, end: int) -> Origin:
        """A token that has any of the content in it counts as content."""
        return Origin.CONTENT if self.has_content(start, end) else Origin.TEMPLATE

    def has_content(self, start: int, end: int) -> bool:
        starting_earlier = bisect_right(self.content, (end, 0))
        if start == end or not starting_earlier:
            return False
        _, content_end = self.content[starting_earlier - 1]
        return content_end > start


def start_rendering(
    template: str, conversation: Conversation, roles: dict[str, str], *, prompts: bool, continues: bool
) -> jobs.Job[Rendering]:
    """`roles` has the text of "bos_token" and the like."""
    # As JSON, because pickle cannot nest as deeply as the user's JSON may.
    conversation_json = json.dumps([conversation.messages, conversation.tools, conversation.variables])
    seconds = _SECONDS_ALLOWED + (len(template) + len(conversation_json)) / _CHARACTERS_A_SECOND
    job = jobs.start(partial(_render, prompts=prompts, continues=continues), template, conversation_json, roles)
    job.limit(seconds, TokviewError(f"the chat template was stopped after running for {seconds:.1f} seconds"))
    return job


def _render(
    template: str, conversation_json: str, roles: dict[str, str], *, prompts: bool, continues: bool
) -> Rendering:
    # Only the job's process needs Jinja.
    from inspector.analysis.chat.renderer import Renderer
    from inspector.analysis.chat.sandbox import limit_this_process

    limit_this_process()
    conversation = Conversation(*json.loads(conversation_json))
    return Renderer(template).render(conversation, roles, prompts=prompts, continues=continues)
