"""The problems of a row that need no family to be seen."""

from collections.abc import Iterator, Sequence

from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.chat.findings import ProblemKind
from inspector.analysis.data.sets.examples import Example, Plain
from inspector.analysis.data.sets.results import Flaw, FlawKind


def check_pair(sides: Sequence[Example]) -> Iterator[Flaw]:
    chosen, rejected = sides
    if chosen == rejected:
        yield Flaw(FlawKind.SAME_SIDES, "both sides are the same, so there is no preference to learn")
    if not isinstance(chosen, Conversation) or not isinstance(rejected, Conversation):
        return
    for number, (one, other) in enumerate(zip(chosen.messages, rejected.messages), 1):
        if one != other:
            if "assistant" not in (one["role"], other["role"]):
                yield Flaw(FlawKind.OTHER_PROMPT, f"the sides part at message {number}, which is no reply")
            return


def check_example(example: Example) -> Iterator[Flaw]:
    if isinstance(example, Plain):
        return _check_plain(example)
    return _check_replies(example)


def _check_plain(example: Plain) -> Iterator[Flaw]:
    if not example.as_text().strip():
        yield Flaw(FlawKind.EMPTY_TEXT, "it has no text")
    elif not example.completion.strip():
        yield Flaw(ProblemKind.EMPTY_REPLY, "the completion has no text")


def _check_replies(conversation: Conversation) -> Iterator[Flaw]:
    messages = conversation.messages
    replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    if not replies:
        yield Flaw(FlawKind.NO_REPLY, "no message is the assistant's, so nothing is trained on")
    elif conversation.untrained_replies.issuperset(replies):
        yield Flaw(FlawKind.NO_REPLY, 'every reply has a "weight" of 0, so nothing is trained on')
    elif messages[-1]["role"] == "user":
        yield Flaw(FlawKind.NO_REPLY, f"message {len(messages)} (user) is the last, and has no reply")
