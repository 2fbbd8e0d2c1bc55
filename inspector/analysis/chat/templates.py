"""Which template a family renders a conversation with."""

from typing import NamedTuple

from inspector.analysis.chat.conversation import Conversation
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError


class ChatTemplate(NamedTuple):
    source: str
    # Why it may not be the one that the user has in mind.
    note: str = ""


def borrowed_template(borrower: Tokenizer, lender: Tokenizer) -> ChatTemplate:
    note = f"{borrower.name} comes with no template, so this is {lender.name}'s."
    return ChatTemplate(lender.spec.chat_templates["default"], note)


def own_template(tokenizer: Tokenizer, conversation: Conversation) -> ChatTemplate:
    templates = tokenizer.spec.chat_templates
    source = templates.get("default")
    if conversation.tools is not None and templates.get("tool_use"):
        source = templates["tool_use"]
    if not source:
        advice = "Open the model's folder, repo or GGUF, or give --template."
        raise TokviewError(f"{tokenizer.name} comes with no chat template. {advice}")
    return ChatTemplate(source, tokenizer.spec.source.template_note)
