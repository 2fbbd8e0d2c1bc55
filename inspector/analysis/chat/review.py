"""What a conversation becomes in one family: its text, its tokens and its problems."""

from dataclasses import dataclass
from typing import NamedTuple

from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.chat.problems import Problem, ProblemKind, problems_in
from inspector.analysis.chat.render import Origin, Rendering, start_rendering
from inspector.analysis.chat.templates import ChatTemplate, own_template
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens


class ChatOptions(NamedTuple):
    # By default the family's own.
    template: ChatTemplate | None = None
    # By default there is one, unless the last message is the assistant's.
    generation_prompt: bool | None = None
    specials: Specials = "parse"
    add_special: bool = False
    # Leave the last message open, for the model to go on with.
    continue_final_message: bool = False
    # The most tokens that the model takes. By default, what its files say.
    limit: int | None = None

    def prompts_after(self, conversation: Conversation) -> bool:
        if self.generation_prompt is None:
            return conversation.awaits_reply and not self.continue_final_message
        return self.generation_prompt


@dataclass
class Review:
    tokenizer: Tokenizer
    rendering: Rendering
    tokens: Tokens
    problems: list[Problem]
    template_note: str
    # For each token, whether a fine-tune on the replies learns it. None if that cannot be known.
    trained: list[bool] | None
    # How `trained` was found, or why it cannot be known.
    trained_reason: str
    # The checks that ran, each named by the problem that it looks for.
    checked: list[ProblemKind]

    @property
    def trained_count(self) -> int | None:
        if self.trained is None:
            return None
        return self.trained.count(True)

    @property
    def content_token_count(self) -> int:
        origins = map(self.rendering.origin, self.tokens.starts, self.tokens.ends)
        return list(origins).count(Origin.CONTENT)

    @property
    def would_double_bos(self) -> bool:
        """Whether adding specials to this text, as `tokenizer(text)` does by default, would double its BOS."""
        prefix = self.tokenizer.spec.prefix_ids
        if not prefix or not self.tokens:
            return False
        first = self.tokens[0]
        is_in_the_text = first.end > 0
        return first.id == prefix[0] and is_in_the_text


class PendingReview:
    """Rendering starts at once, as a job. A screen awaits `job` before it asks for the `result`; a command need not."""

    def __init__(self, tokenizer: Tokenizer, conversation: Conversation, options: ChatOptions) -> None:
        self._tokenizer = tokenizer
        self._options = options
        self._template = options.template or own_template(tokenizer, conversation)
        prompts = options.prompts_after(conversation)
        self.job = start_rendering(self._template.source, conversation, tokenizer.spec.roles, generation_prompt=prompts)

    def result(self) -> Review:
        rendering = self.job.result()
        specials = self._options.specials
        tokens = self._tokenizer.tokenize(rendering.text, specials=specials, add_special=self._options.add_special)
        problems = problems_in(self._tokenizer, rendering, tokens, specials)
        reason = "the replies cannot be told from the rest"
        return Review(
            self._tokenizer, rendering, tokens, problems, self._template.note, None, reason, list(ProblemKind)
        )
