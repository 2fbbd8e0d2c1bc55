"""Works out where each reply starts and ends, for a template that does not say.

A reply is what the model must write itself: from where the generation prompt stops, through the end-of-turn marker.
Templates rewrite earlier turns, so a shorter conversation need not render as a prefix of a longer one. Only the
template's text between two snippets is compared. With ChatML, after the user's snippet:

    the whole conversation   <|im_end|> <|im_start|>assistant <think></think>Hello
    the prompt for the reply <|im_end|> <|im_start|>assistant

They part at <think>, so the reply starts there.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from inspector.analysis.chat.content import Bracketed, Place, without_brackets
from inspector.analysis.chat.conversation import Message
from inspector.analysis.chat.render import Reply
from inspector.analysis.chat.sandbox import CompiledTemplate, TemplateFailure, Variables

_MARKER_FORM = r"<[^\s<>]{1,80}>|\[/?[A-Z][A-Z_]{2,30}\]"
_SAMPLE_ROLES = ("user", "assistant", "user", "assistant")
# GLM writes nothing after a reply. The model ends its turn by opening the next one.
_GLM_STOPS = ("<|user|>", "<|observation|>")
_MOST_OPENINGS_KEPT = 1000
_MOST_MESSAGES_UNABRIDGED = 12


class Unknowable(Exception):
    """Says why the replies cannot be found."""


class _TemplateText(NamedTuple):
    """The template's own text after a snippet, or at the very start, up to the next snippet."""

    snippet: int | None
    start: int
    text: str


class Habits:
    """How one template, with one set of variables, opens and ends a reply. It is learned once and reused."""

    def __init__(self, template: CompiledTemplate, variables: Variables) -> None:
        self.template = template
        forms = _MARKER_FORM
        if eos := variables.get("eos_token"):
            forms = f"{re.escape(str(eos))}|{forms}"
        self.marker = re.compile(forms)
        # A marker is compared whole: <|user|> and <|end|> have nothing in common.
        self._atom = re.compile(rf"{forms}|\w+|.", re.DOTALL)
        self.stops_at_next_turn = all(stop in template.source for stop in _GLM_STOPS)
        end_markers = _GLM_STOPS if self.stops_at_next_turn else self._end_markers(variables)
        any_end = "|".join(map(re.escape, end_markers))
        # Some write two, as Phi does with <|end|> and then its EOS.
        self.ending = re.compile(rf"(?:{any_end})(?:\s*(?:{any_end}))*") if any_end else None
        # How much of a gap is the generation prompt, by the role before it and its text.
        self.openings: dict[tuple[str, str], int] = {}
        self.unprompted_header = self._unprompted_header(variables)

    def shared_length(self, one: str, other: str) -> int:
        length = 0
        for atom, other_atom in zip(self._atom.finditer(one), self._atom.finditer(other)):
            if atom[0] != other_atom[0]:
                break
            length = atom.end()
        return length

    def _unprompted_header(self, variables: Variables) -> str:
        """What opens a reply, such as `assistant: `, in a template that has no generation prompt to write it."""
        if "add_generation_prompt" in self.template.source:
            return ""
        gaps = self._sample_gaps(variables, "Hi")
        question_alone = self._sample_gaps(variables, "Hi", roles=_SAMPLE_ROLES[:1])
        if not gaps or not question_alone:
            return ""
        return gaps[0][self.shared_length(gaps[0], question_alone[0]) :]

    def _end_markers(self, variables: Variables) -> tuple[str, ...]:
        """Those of a reply in the middle and of the last one, which can differ."""
        gaps = self._sample_gaps(variables, "Hi") or self._sample_gaps(variables, [{"type": "text", "text": "Hi"}])
        if not gaps:
            return ()
        before_reply, middle, _, last = gaps
        last_markers = self.marker.findall(last)
        if not last_markers:
            return ()
        opens_another_reply = bool(before_reply) and last.endswith(before_reply) and len(last_markers) > 1
        if opens_another_reply:
            return (last_markers[0],)
        shared_markers = self.marker.findall(middle[: self.shared_length(middle, last)])
        if shared_markers:
            return (shared_markers[-1], last_markers[-1])
        if first := self.marker.match(middle.lstrip()):
            opens_a_turn = first[0] in self._sample_start(variables)
            if not opens_a_turn:
                return (first[0], last_markers[-1])
        return (last_markers[-1],)

    def _sample_start(self, variables: Variables) -> str:
        """What is written before a user's message and nowhere after it."""
        try:
            rendered = self.template.render(Bracketed([{"role": "user", "content": "Hi"}]).messages, variables)
        except TemplateFailure:
            return ""
        text, places = without_brackets(rendered)
        if not places:
            return ""
        after = text[places[0].end :]
        return "".join(marker for marker in self.marker.findall(text[: places[0].start]) if marker not in after)

    def _sample_gaps(self, variables: Variables, content: object, roles: Sequence[str] = _SAMPLE_ROLES) -> list[str]:
        sample = Bracketed([{"role": role, "content": content} for role in roles])
        try:
            text, places = without_brackets(self.template.render(sample.messages, variables))
        except TemplateFailure:
            return []
        if len(places) != len(roles):
            return []
        next_starts = [place.start for place in places[1:]] + [len(text)]
        return [text[place.end : next_start] for place, next_start in zip(places, next_starts)]


class ReplyFinder:
    """For one conversation. All offsets are in characters."""

    def __init__(
        self, habits: Habits, variables: Variables, bracketed: Bracketed, text: str, places: list[Place]
    ) -> None:
        self._habits = habits
        self._variables = variables
        self._messages: list[Message] = bracketed.messages
        self._snippets = bracketed.snippets
        self._text = text
        self._places = _first_of_each(places)
        self._starts = [place.start for place in self._places]
        self._by_message: dict[int, list[Place]] = {}
        for place in self._places:
            self._by_message.setdefault(self._snippets[place.snippet].message, []).append(place)

    def replies(self, *, continues: bool) -> list[Reply]:
        replies = []
        for index, message in enumerate(self._messages):
            if message["role"] == "assistant":
                is_open = continues and index == len(self._messages) - 1
                replies += self._parts_of_reply(index, is_open=is_open)
        return replies

    def _parts_of_reply(self, index: int, *, is_open: bool) -> list[Reply]:
        """There is one, unless the template puts a tool's result in the middle of the reply."""
        before = self._gap_before(index)
        opening = self._opening_length(index, before)
        header = self._habits.unprompted_header
        if before.text.startswith(header, opening):
            opening += len(header)
        start = before.start + opening
        places = self._by_message.get(index)
        if not places:
            return [self._ended(index, start, before, skip=opening, is_open=is_open)]
        parts = []
        for place, following in zip(places, [*places[1:], None]):
            gap = self._gap_after(place)
            if following is None:
                parts.append(self._ended(index, start, gap, skip=0, is_open=is_open))
            elif gap.start + len(gap.text) < following.start:
                parts.append(self._interrupted(index, start, gap))
                start = following.start
        return parts

    def _interrupted(self, index: int, start: int, gap: _TemplateText) -> Reply:
        """Gemma 4 writes a call, its result and then the reply's text. The model stops at the result's marker."""
        length = self._shared_with_shorter(gap, index + 1, prompts=False)
        if marker := self._habits.marker.match(gap.text, length):
            length = marker.end()
        return Reply(index, start, gap.start + length, None)

    def _gap_before(self, index: int) -> _TemplateText:
        if own := self._by_message.get(index):
            earlier = bisect_left(self._starts, own[0].start)
            return self._gap_after(self._places[earlier - 1] if earlier else None)
        for other in reversed(range(index)):
            if other in self._by_message:
                return self._gap_after(self._by_message[other][-1])
        return self._gap_after(None)

    def _gap_after(self, place: Place | None) -> _TemplateText:
        start = place.end if place else 0
        following = bisect_left(self._starts, start)
        end = self._starts[following] if following < len(self._starts) else len(self._text)
        return _TemplateText(place.snippet if place else None, start, self._text[start:end])

    def _opening_length(self, index: int, gap: _TemplateText) -> int:
        if index == 0:
            raise Unknowable("the conversation starts with a reply, so no prompt shows where that begins")
        # Several messages lie in this gap, so its text does not say which opening is meant.
        if index - 1 not in self._by_message:
            return self._shared_with_shorter(gap, index, prompts=True)
        openings = self._habits.openings
        key = (self._messages[index - 1]["role"], gap.text)
        if key not in openings:
            if len(openings) >= _MOST_OPENINGS_KEPT:
                openings.clear()
            openings[key] = self._shared_with_shorter(gap, index, prompts=True)
        return openings[key]

    def _ended(self, index: int, start: int, gap: _TemplateText, *, skip: int, is_open: bool) -> Reply:
        """`skip` is how much of the gap comes before the reply."""
        if is_open:
            return Reply(index, start, len(self._text), None)
        habits = self._habits
        ending = habits.ending.search(gap.text, skip) if habits.ending else None
        is_last = index == len(self._messages) - 1
        # A message with no snippet lies in the gap too, and the marker may be that one's.
        if ending and (is_last or index + 1 in self._by_message):
            return self._ended_by(index, start, gap, ending)
        length = max(skip, self._shared_with_shorter(gap, index + 1, prompts=False))
        if ending and not gap.text[length : ending.start()].strip():
            return self._ended_by(index, start, gap, ending)
        end = skip + len(gap.text[skip:length].rstrip())
        if habits.stops_at_next_turn:
            return Reply(index, start, gap.start + end, None)
        # A tool call can have an end marker of its own.
        for marker in habits.marker.finditer(gap.text, skip, end):
            if marker.end() == end and (habits.ending or not self._messages[index].get("tool_calls")):
                return self._ended_by(index, start, gap, marker)
        return Reply(index, start, gap.start + end, "")

    def _ended_by(self, index: int, start: int, gap: _TemplateText, ending: re.Match[str]) -> Reply:
        last_marker = self._habits.marker.findall(ending[0])[-1]
        return Reply(index, start, gap.start + ending.end(), last_marker, len(ending[0].encode()))

    def _shared_with_shorter(self, gap: _TemplateText, message_count: int, *, prompts: bool) -> int:
        """How much of the gap is written too when the conversation stops after this many messages."""
        messages = self._abridged(gap, message_count)
        try:
            shorter = self._habits.template.render(messages, self._variables, prompts=prompts)
        except TemplateFailure:
            raise Unknowable(f"the template refuses the conversation up to message {message_count}") from None
        text, places = without_brackets(shorter)
        if gap.snippet is None:
            return self._habits.shared_length(gap.text, text)
        for place in places:
            if place.snippet == gap.snippet:
                return self._habits.shared_length(gap.text, text[place.end :])
        raise Unknowable(f"the template writes the messages in another order when they stop at message {message_count}")

    def _abridged(self, gap: _TemplateText, message_count: int) -> list[Message]:
        """The first messages. Of many, the middle is left out, or an agent's long run would take quadratic time."""
        messages = self._messages[:message_count]
        if message_count <= _MOST_MESSAGES_UNABRIDGED or gap.snippet is None:
            return messages
        roles = [message["role"] for message in messages[: self._snippets[gap.snippet].message + 1]]
        if "user" not in roles:
            return messages
        question = max(index for index, role in enumerate(roles) if role == "user")
        replies = [index for index, role in enumerate(roles) if role == "assistant"]
        kept_from = max([question + 1, *replies])
        system = messages[:1] if roles[0] == "system" else []
        return [*system, messages[question], *messages[kept_from:]]


def _first_of_each(places: list[Place]) -> list[Place]:
    """A tool's name is often written again, before its result."""
    first: dict[int, Place] = {}
    for place in places:
        first.setdefault(place.snippet, place)
    return list(first.values())
