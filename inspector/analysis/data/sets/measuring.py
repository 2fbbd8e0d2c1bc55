"""Measures and checks many examples in one family."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.chat.renderer import Renderer
from inspector.analysis.chat.review import ChatOptions, Rendered, Review, render_here, review_all
from inspector.analysis.chat.templates import own_template
from inspector.analysis.chat.token_checks import check_length
from inspector.analysis.compare.comparison import tokens_within
from inspector.analysis.data.sets.examples import Plain
from inspector.analysis.data.sets.results import FlawKind, Measure
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens, count_tokens
from inspector.errors import TokviewError


class Fault(NamedTuple):
    kind: str
    detail: str


class Measured(NamedTuple):
    # None if the template fails.
    measure: Measure | None
    faults: Sequence[Fault] = ()
    remarks: Sequence[str] = ()


class Measurer:
    def __init__(self, tokenizer: Tokenizer, options: ChatOptions) -> None:
        self._tokenizer = tokenizer
        self._options = options
        self._limit = options.limit_for(tokenizer)
        # By their templates' sources. A family can have one template for tools and another for the rest.
        self._renderers: dict[str, Renderer] = {}

    def conversations(self, conversations: Sequence[Conversation]) -> Iterator[Measured]:
        attempts = list(map(self._rendered, conversations))
        rendered = [attempt for attempt in attempts if isinstance(attempt, Rendered)]
        reviews = review_all(self._tokenizer, rendered, self._options)
        for attempt in attempts:
            if isinstance(attempt, Rendered):
                yield self._outcome_of(next(reviews))
            else:
                yield Measured(None, [attempt])

    def _rendered(self, conversation: Conversation) -> Rendered | Fault:
        source = (self._options.template or own_template(self._tokenizer, conversation)).source
        # A template that does not compile is no row's fault, and ends the work.
        if source not in self._renderers:
            self._renderers[source] = Renderer(source)
        try:
            return render_here(self._tokenizer, self._renderers[source], conversation, self._options)
        except TokviewError as error:
            return Fault(FlawKind.TEMPLATE_ERROR, str(error))
        except RecursionError:
            return Fault(FlawKind.TEMPLATE_ERROR, "its messages are nested too deeply")

    def _outcome_of(self, review: Review) -> Measured:
        faults = [Fault(problem.kind, problem.detail) for problem in review.problems]
        remarks = review.notes
        if review.trained is None:
            remarks = [*remarks, f"It is not known which tokens are trained on: {review.trained_reason}."]
        elif self._limit and len(review.tokens) > self._limit and any(review.trained):
            faults += self._cut_off(review.trained.index(True), self._limit)
        lost = self._tokenizer.loss.measure(review.rendering.text.encode(), review.tokens.records)
        return Measured(Measure(len(review.tokens), review.trained_count, lost), faults, remarks)

    def _cut_off(self, first_trained: int, limit: int) -> list[Fault]:
        if first_trained < limit:
            return []
        detail = f"the reply starts after {first_trained:,} tokens, so cutting at {limit:,} leaves nothing to train on"
        return [Fault(FlawKind.REPLY_CUT_OFF, detail)]

    def plain_texts(self, examples: Sequence[Plain]) -> Iterator[Measured]:
        tokenizer = self._tokenizer
        frames = self._options.add_special
        texts = [example.as_text() for example in examples]
        for example, text, bare in zip(examples, texts, tokenizer.records_of_all(texts, self._options.specials)):
            records = tokenizer.framed(bare, start=frames, end=frames)
            count = count_tokens(records)
            lost = tokenizer.loss.measure(text.encode(), bare)
            is_over = self._limit is not None and count > self._limit
            if example.prompt or is_over:
                yield self._looked_into(example, Tokens(records, tokenizer.vocabulary), lost)
            else:
                yield Measured(Measure(count, count, lost))

    def _looked_into(self, example: Plain, tokens: Tokens, lost: int) -> Measured:
        """A token that holds both the prompt's end and the completion's start is not counted as trained."""
        untrained = len(tokens_within(tokens, 0, len(example.prompt.encode())))
        trained = len(tokens) - untrained
        faults = []
        if self._limit:
            mask = [False] * untrained + [True] * trained if example.prompt else None
            faults += [Fault(problem.kind, problem.detail) for problem in check_length(tokens, mask, self._limit)]
            if trained:
                faults += self._cut_off(untrained, self._limit)
        return Measured(Measure(len(tokens), trained, lost), faults)
