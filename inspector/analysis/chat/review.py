"""What a conversation becomes in one family: its text, its tokens and its problems."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.chat.findings import Problem, ProblemKind, Remark
from inspector.analysis.chat.message_checks import check_messages
from inspector.analysis.chat.render import Origin, Rendering, start_rendering
from inspector.analysis.chat.templates import ChatTemplate, own_template
from inspector.analysis.chat.token_checks import check_length, check_tokens
from inspector.analysis.chat.trained import mask_of
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens

if TYPE_CHECKING:
    from inspector.analysis.chat.renderer import Renderer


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

    def limit_for(self, tokenizer: Tokenizer) -> int | None:
        return self.limit or tokenizer.spec.context_length or None


class Entrant(NamedTuple):
    """A family, and how it is to render."""

    tokenizer: Tokenizer
    options: ChatOptions


@dataclass
class Review:
    tokenizer: Tokenizer
    rendering: Rendering
    tokens: Tokens
    problems: list[Problem]
    # For each token, whether a fine-tune on the replies learns it. None if that cannot be known.
    trained: list[bool] | None
    # How `trained` was found, or why it cannot be known.
    trained_reason: str
    # The checks that ran, each named by the problem that it looks for.
    checked: list[ProblemKind]
    # What is worth knowing, though it need not be wrong.
    notes: list[str]
    template_note: str = ""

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
        self._conversation = conversation
        self._options = options
        self._template = options.template or own_template(tokenizer, conversation)
        prompts = options.prompts_after(conversation)
        self.job = start_rendering(
            self._template.source,
            conversation,
            tokenizer.spec.roles,
            prompts=prompts,
            continues=options.continue_final_message,
        )

    def result(self) -> Review:
        rendered = Rendered(self._conversation, self.job.result())
        (review,) = review_all(self._tokenizer, [rendered], self._options)
        review.template_note = self._template.note
        return review


class Rendered(NamedTuple):
    conversation: Conversation
    rendering: Rendering


def render_here(
    tokenizer: Tokenizer, renderer: "Renderer", conversation: Conversation, options: ChatOptions
) -> Rendered:
    """In this process and with no limits, for a job that has many conversations. `options.template` is not read."""
    prompts = options.prompts_after(conversation)
    continues = options.continue_final_message
    rendering = renderer.render(conversation, tokenizer.spec.roles, prompts=prompts, continues=continues)
    return Rendered(conversation, rendering)


def review_all(tokenizer: Tokenizer, all_rendered: Sequence[Rendered], options: ChatOptions) -> Iterator[Review]:
    """Every text that the checks need is encoded in one batch."""
    texts = []
    for _, rendering in all_rendered:
        texts += [rendering.text, *(rendering.prompt_and_reply or ())]
    texts = list(dict.fromkeys(texts))
    records = dict(zip(texts, tokenizer.records_of_all(texts, options.specials)))
    for conversation, rendering in all_rendered:
        yield _reviewed(tokenizer, conversation, options, rendering, records)


def _reviewed(
    tokenizer: Tokenizer,
    conversation: Conversation,
    options: ChatOptions,
    rendering: Rendering,
    records: Mapping[str, bytes],
) -> Review:
    framed = tokenizer.framed(records[rendering.text], start=options.add_special, end=options.add_special)
    tokens = Tokens(framed, tokenizer.vocabulary)
    untrained_replies = conversation.untrained_replies
    mask = mask_of(rendering, tokens, untrained_replies)
    findings = [
        *check_messages(conversation, rendering, continues=options.continue_final_message),
        *check_tokens(tokenizer, rendering, tokens, records, untrained_replies),
    ]
    limit = options.limit_for(tokenizer)
    if limit:
        findings += check_length(tokens, mask.trained, limit)
    return Review(
        tokenizer=tokenizer,
        rendering=rendering,
        tokens=tokens,
        problems=[finding for finding in findings if isinstance(finding, Problem)],
        trained=mask.trained,
        trained_reason=mask.reason,
        checked=_checks_run(rendering, limit),
        notes=[finding.detail for finding in findings if isinstance(finding, Remark)],
    )


def _checks_run(rendering: Rendering, limit: int | None) -> list[ProblemKind]:
    checks = list(ProblemKind)
    if not rendering.prompt_and_reply:
        checks.remove(ProblemKind.NOT_A_PREFIX)
    if not rendering.replies:
        checks.remove(ProblemKind.NO_END_TOKEN)
    if not limit:
        checks.remove(ProblemKind.TOO_LONG)
    return checks
