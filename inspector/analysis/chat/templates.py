"""Which template a family renders a conversation with."""

from typing import NamedTuple

from inspector.analysis.chat.conversation import Conversation
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError


class ChatTemplate(NamedTuple):
    source: str
    # Why it may not be the one that the user has in mind.
    note: str = ""


# For a family whose own cannot be had, and only if the user asks for it.
CHATML = ChatTemplate(
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}",
    "this is generic ChatML, not the model's own template",
)


def own_template(tokenizer: Tokenizer, conversation: Conversation) -> ChatTemplate:
    templates = tokenizer.spec.chat_templates
    source = templates.get("default")
    if conversation.tools is not None and templates.get("tool_use"):
        source = templates["tool_use"]
    if not source:
        raise TokviewError("it comes with no chat template")
    return ChatTemplate(source, tokenizer.spec.source.template_note)
