"""Renders conversations with one template, in this process and with no limits. `render.start_rendering` adds those."""

import re
from contextlib import suppress

from inspector.analysis.chat.blame import blamed
from inspector.analysis.chat.content import (
    Bracketed,
    Place,
    Snippet,
    SnippetKind,
    content_spans,
    places_by_search,
    without_brackets,
)
from inspector.analysis.chat.conversation import Conversation, Message
from inspector.analysis.chat.render import Rendering, Reply
from inspector.analysis.chat.replies import Habits, ReplyFinder, Unknowable
from inspector.analysis.chat.sandbox import CompiledTemplate, TemplateFailure, Variables
from inspector.analysis.chat.unread import unread_fields
from inspector.errors import TokviewError
from inspector.text.buffer import Span

_SAMPLE_TEXT = "Hello there."
_USUAL_ROLES = frozenset({"system", "developer", "user", "assistant", "tool", "function", "ipython"})
# A template may take these, but trainers look for "assistant".
_OTHER_NAMES_FOR_ASSISTANT = frozenset({"model", "gpt", "bot"})
_TESTED_WORD = re.compile(r"""(?:==|\bin\s*[\[(]|['"]\s*,)\s*['"](\w+)(?=(['"]))""")
_STAND_IN_EOS = "\ufdd5"
_MOST_HABITS_KEPT = 100


class Renderer:
    """Keep one for many conversations: it compiles once, and remembers how the template opens and ends a reply."""

    def __init__(self, source: str) -> None:
        self._template = CompiledTemplate(source)
        tested_words = {found[1] for found in _TESTED_WORD.finditer(source)}
        self._known_roles = _USUAL_ROLES | (tested_words - _OTHER_NAMES_FOR_ASSISTANT)
        self._habits: dict[str, Habits] = {}

    def render(
        self, conversation: Conversation, roles: dict[str, str], *, prompts: bool, continues: bool = False
    ) -> Rendering:
        """`roles` has the text of "bos_token" and the like.

        `prompts` and `continues` are transformers' `add_generation_prompt` and `continue_final_message`.
        """
        if prompts and continues:
            raise TokviewError("the last message cannot both be continued and be followed by a generation prompt")
        messages = conversation.messages
        variables = {**roles, "tools": conversation.tools, "documents": None, **conversation.variables}
        try:
            text = self._template.render(messages, variables, prompts=prompts, continues=continues)
        except TemplateFailure as failure:
            raise blamed(failure, self._template, messages, variables) from None

        def renders_the_same(other_messages: list[Message], other_variables: Variables = variables) -> bool:
            try:
                other = self._template.render(other_messages, other_variables, prompts=prompts, continues=continues)
            except TokviewError:
                return False
            return other == text

        bracketed = Bracketed(messages)
        plain = None
        places: list[Place] = []
        with suppress(TemplateFailure):
            with_brackets = self._template.render(bracketed.messages, variables, prompts=prompts, continues=continues)
            plain, places = without_brackets(with_brackets)
        # A message can hold what looks like a bracket, and then the texts differ.
        is_exact = plain == text
        kept = {place.snippet for place in places}
        if not is_exact:
            places = places_by_search(text, bracketed.snippets)
            kept |= {number for number, snippet in enumerate(bracketed.snippets) if snippet.text in text}

        unknown_roles = [index for index, message in enumerate(messages) if message["role"] not in self._known_roles]
        habits = self._habits_with(roles, conversation)
        replies = None
        why_unknown = ""
        if unknown_roles:
            why_unknown = f"message {unknown_roles[0] + 1} has an unknown role, and may be a reply"
        elif not is_exact:
            why_unknown = "the template changes the messages' text, so the replies cannot be followed through it"
        else:
            finder = ReplyFinder(habits, variables, bracketed, text, places)
            try:
                replies = _replies_in_bytes(text, finder.replies(continues=continues))
            except Unknowable as error:
                why_unknown = str(error)

        generation = None
        if self._template.marks_generation:
            spans = self._template.generation_spans(text, messages, variables, prompts=prompts, continues=continues)
            generation = None if spans is None else _in_bytes(text, spans)
        pair = self._prompt_and_reply(conversation, variables, text, prompts=prompts, continues=continues)
        return Rendering(
            text=text,
            content=_in_bytes(text, content_spans(text, places, bracketed.snippets)),
            prompt_and_reply=pair,
            forgets_reasoning=pair is not None and _forgets_reasoning(*pair, bracketed.snippets),
            replies=replies,
            why_unknown=why_unknown,
            generation=generation,
            dropped=[snippet for number, snippet in enumerate(bracketed.snippets) if number not in kept],
            unread_fields=unread_fields(messages, bracketed.snippets, renders_the_same),
            drops_tools=bool(variables["tools"]) and renders_the_same(messages, variables | {"tools": None}),
            unknown_roles=unknown_roles,
            lacks_eos=self._lacks_eos(messages, variables),
            stops_at_next_turn=habits.stops_at_next_turn and not continues,
        )

    def _habits_with(self, roles: dict[str, str], conversation: Conversation) -> Habits:
        variables = {**roles, "tools": None, "documents": None, **conversation.variables}
        key = repr(variables)
        if key not in self._habits:
            if len(self._habits) >= _MOST_HABITS_KEPT:
                self._habits.clear()
            self._habits[key] = Habits(self._template, variables)
        return self._habits[key]

    def _prompt_and_reply(
        self, conversation: Conversation, variables: Variables, text: str, *, prompts: bool, continues: bool
    ) -> tuple[str, str] | None:
        """`text` is usually one of the two."""
        messages = conversation.messages
        render = self._template.render
        try:
            if conversation.awaits_reply or len(messages) == 1:
                prompt = text if prompts else render(messages, variables, prompts=True)
                return prompt, render([*messages, _sample_reply(messages[-1])], variables)
            answered = render(messages, variables) if prompts or continues else text
            return render(messages[:-1], variables, prompts=True), answered
        except TemplateFailure:
            return None

    def _lacks_eos(self, messages: list[Message], variables: Variables) -> bool:
        """Jinja prints an undefined name as nothing at all."""
        if variables.get("eos_token") or "eos_token" not in self._template.source:
            return False
        try:
            return _STAND_IN_EOS in self._template.render(messages, variables | {"eos_token": _STAND_IN_EOS})
        except TemplateFailure:
            return False


def _forgets_reasoning(prompt: str, answered: str, snippets: list[Snippet]) -> bool:
    if answered.startswith(prompt):
        return False
    thoughts = [snippet.text for snippet in snippets if snippet.kind is SnippetKind.REASONING]
    return any(prompt.count(thought) > answered.count(thought) for thought in thoughts)


def _sample_reply(last: Message) -> Message:
    if isinstance(last.get("content"), list):
        return {"role": "assistant", "content": [{"type": "text", "text": _SAMPLE_TEXT}]}
    return {"role": "assistant", "content": _SAMPLE_TEXT}


def _in_bytes(text: str, spans: list[Span]) -> list[Span]:
    if text.isascii():
        return spans
    byte_offsets = {}
    previous = 0
    size = 0
    for offset in sorted(set().union(*spans)):
        size += len(text[previous:offset].encode())
        byte_offsets[offset] = size
        previous = offset
    return [(byte_offsets[start], byte_offsets[end]) for start, end in spans]


def _replies_in_bytes(text: str, replies: list[Reply]) -> list[Reply]:
    spans = _in_bytes(text, [(reply.start, reply.end) for reply in replies])
    return [reply._replace(start=start, end=end) for reply, (start, end) in zip(replies, spans)]
