"""Measures and checks many examples in one family."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.chat.findings import ProblemKind
from inspector.analysis.chat.renderer import Renderer
from inspector.analysis.chat.review import ChatOptions, Rendered, Review, render_here, review_all
from inspector.analysis.chat.templates import own_template
from inspector.analysis.chat.token_checks import check_length
from inspector.analysis.compare.comparison import tokens_within
from inspector.analysis.data.sets.examples import Plain
from inspector.analysis.data.sets.results import Flaw, FlawKind, Measure
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens, count_tokens, kept_ids
from inspector.errors import TokviewError


class ExampleResult(NamedTuple):
    # None if the template fails.
    measure: Measure | None
    flaws: Sequence[Flaw] = ()
    notes: Sequence[str] = ()


class Measurer:
    def __init__(self, tokenizer: Tokenizer, options: ChatOptions) -> None:
        self._tokenizer = tokenizer
        self._options = options
        self._limit = options.limit_for(tokenizer)
        specials = {token.id for token in tokenizer.spec.added if token.special}
        self._special_ids = specials - {tokenizer.spec.model.unknown_id}
        # By their templates' sources. A family can have one template for tools and another for the rest.
        self._renderers: dict[str, Renderer] = {}

    def conversations(self, conversations: Sequence[Conversation]) -> Iterator[ExampleResult]:
        attempts = list(map(self._rendered, conversations))
        rendered = [attempt for attempt in attempts if isinstance(attempt, Rendered)]
        reviews = review_all(self._tokenizer, rendered, self._options)
        for attempt in attempts:
            if isinstance(attempt, Rendered):
                yield self._outcome_of(next(reviews))
            else:
                yield ExampleResult(None, [attempt])

    def _rendered(self, conversation: Conversation) -> Rendered | Flaw:
        source = (self._options.template or own_template(self._tokenizer, conversation)).source
        # A template that does not compile is no row's fault, and ends the work.
        if source not in self._renderers:
            self._renderers[source] = Renderer(source)
        try:
            return render_here(self._tokenizer, self._renderers[source], conversation, self._options)
        except TokviewError as error:
            return Flaw(FlawKind.TEMPLATE_ERROR, str(error))
        except RecursionError:
            return Flaw(FlawKind.TEMPLATE_ERROR, "its messages are nested too deeply")

    def _outcome_of(self, review: Review) -> ExampleResult:
        flaws = [Flaw(problem.kind, problem.detail) for problem in review.problems]
        notes = review.notes
        if review.trained is None:
            notes = [*notes, f"It is not known which tokens are trained on: {review.trained_reason}."]
        elif self._limit and len(review.tokens) > self._limit and any(review.trained):
            flaws += self._cut_off(review.trained.index(True), self._limit)
        lost = self._tokenizer.loss.measure(review.rendering.text.encode(), review.tokens.records)
        return ExampleResult(Measure(len(review.tokens), review.trained_count, lost), flaws, notes)

    def _cut_off(self, first_trained: int, limit: int) -> list[Flaw]:
        if first_trained < limit:
            return []
        detail = f"the reply starts after {first_trained:,} tokens, so cutting at {limit:,} leaves nothing to train on"
        return [Flaw(FlawKind.REPLY_CUT_OFF, detail)]

    def plain_texts(self, examples: Sequence[Plain]) -> Iterator[ExampleResult]:
        tokenizer = self._tokenizer
        frames = self._options.add_special
        texts = [example.as_text() for example in examples]
        for example, text, bare in zip(examples, texts, tokenizer.records_of_all(texts, self._options.specials)):
            records = tokenizer.framed(bare, start=frames, end=frames)
            count = count_tokens(records)
            measure = Measure(count, count, tokenizer.loss.measure(text.encode(), bare))
            flaws = []
            is_over = self._limit is not None and count > self._limit
            # Working out every token's place is slow, and seldom needed.
            if example.prompt or is_over:
                tokens = Tokens(records, tokenizer.vocabulary)
                untrained = len(tokens_within(tokens, 0, len(example.prompt.encode())))
                measure.trained = count - untrained
                flaws = [*self._merged_with_prompt(example, tokens, untrained), *self._too_long(tokens, untrained)]
            yield ExampleResult(measure, flaws, self._special_tokens_in(bare))

    def _merged_with_prompt(self, example: Plain, tokens: Tokens, untrained: int) -> Iterator[Flaw]:
        """A token that holds both the prompt's end and the completion's start is not trained on."""
        if untrained and tokens.ends[untrained - 1] > len(example.prompt.encode()):
            token = tokens[untrained - 1].bytes.decode(errors="backslashreplace")
            detail = f"the prompt's end and the completion's start become one token, “{token}”"
            yield Flaw(ProblemKind.NOT_A_PREFIX, detail)

    def _too_long(self, tokens: Tokens, untrained: int) -> Iterator[Flaw]:
        if not self._limit:
            return
        mask = [False] * untrained + [True] * (len(tokens) - untrained)
        for problem in check_length(tokens, mask if untrained else None, self._limit):
            yield Flaw(problem.kind, problem.detail)
        if any(mask):
            yield from self._cut_off(untrained, self._limit)

    def _special_tokens_in(self, records: bytes) -> list[str]:
        """Plain text may hold them on purpose, as when it has been through a template already."""
        found = self._special_ids.intersection(kept_ids(records))
        if not found:
            return []
        spelling = self._tokenizer.vocabulary.spelling(min(found))
        return [f"The text holds “{spelling}”, which becomes a special token."]
