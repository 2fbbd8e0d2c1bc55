"""The tokens of a rendered conversation, and the mistakes that fine-tuners trip over."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.chat.render import Rendering, render, template_of
from inspector.analysis.compare.comparison import tokens_within
from inspector.analysis.decode.decoding import first_difference
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens

_MARKER = re.compile(
    r"<(?:\||｜)[^\s<>]{1,80}>|<[^\s<>]{1,40}\|>|<</?SYS>>|\[/?[A-Z][A-Z_]{2,30}\]|</?(?:s|bos|eos|think|\w+_of_\w+)>".encode()
)


class Problem(NamedTuple):
    kind: Literal["doubled BOS", "control token in content", "split marker", "not a prefix"]
    detail: str
    start: int = 0
    end: int = 0


@dataclass
class Review:
    tokenizer: Tokenizer
    rendering: Rendering
    tokens: Tokens
    problems: list[Problem]
    # Why the template may not be the one that the user has in mind.
    template_note: str = ""

    def origin(self, start: int, end: int) -> Literal["template", "content"]:
        """A token that has any of the content in it counts as content."""
        at = bisect_right(self.rendering.content, (end, 0)) - 1
        return "content" if at >= 0 and self.rendering.content[at][1] > start and end > start else "template"


def review_chat(
    tokenizer: Tokenizer,
    conversation: Conversation,
    template: str | None = None,
    *,
    generation_prompt: bool = False,
    specials: Specials = "parse",
    add_special: bool = False,
) -> Review:
    template_note = tokenizer.spec.source.template_note if template is None else ""
    template = template_of(tokenizer.spec, conversation, tokenizer.name) if template is None else template
    rendering = render(tokenizer.spec, template, conversation, generation_prompt=generation_prompt)
    tokens = tokenizer.tokenize(rendering.text, specials=specials, add_special=add_special)
    review = Review(tokenizer, rendering, tokens, [], template_note)
    review.problems += [
        *_doubled_bos(review),
        *_injected(review),
        *_split_markers(review),
        *_not_a_prefix(review, specials),
    ]
    return review


def would_double_bos(review: Review) -> bool:
    """Whether encoding this text with specials added, as `tokenizer(text)` does by default, would double its BOS."""
    prefix, ids = review.tokenizer.spec.prefix_ids, review.tokens.ids
    return bool(prefix and ids) and ids[0] == prefix[0] and review.tokens.ends[0] > 0


def _doubled_bos(review: Review) -> Iterator[Problem]:
    spec, first = review.tokenizer.spec, review.tokens[:2]
    if len(first) == 2 and first[0].id == first[1].id:
        name = first[0].bytes.decode(errors="replace")
        if first[0].id in spec.prefix_ids or name == spec.roles.get("bos_token"):
            why = (
                "the template writes one and the tokenizer adds another" if first[0].end == 0 else "it is written twice"
            )
            yield Problem("doubled BOS", f"the prompt starts with two {name}: {why}", 0, first[1].end)


def _injected(review: Review) -> Iterator[Problem]:
    tokens, added = review.tokens, review.tokenizer.vocabulary.added
    for start, end in review.rendering.content:
        for token in map(tokens.__getitem__, tokens_within(tokens, start, end)):
            is_unknown = token.id == review.tokenizer.spec.model.unknown_id
            if (
                token.id in added
                and not is_unknown
                and token.end > start
                and (added[token.id].special or _is_marker(token.bytes))
            ):
                detail = f"a message contains {token.bytes.decode()}, which becomes control token {token.id}"
                yield Problem("control token in content", detail, token.start, token.end)


def _is_marker(data: bytes) -> bool:
    return bool(_MARKER.fullmatch(data)) and b"think" not in data


def _split_markers(review: Review) -> Iterator[Problem]:
    seen = set()
    for found in _MARKER.finditer(review.rendering.text.encode()):
        count = sum(
            review.tokens.starts[at] < review.tokens.ends[at] for at in tokens_within(review.tokens, *found.span())
        )
        if count > 1 and found[0] not in seen and review.origin(*found.span()) == "template":
            seen.add(found[0])
            detail = f"{review.tokenizer.name} has no token for {found[0].decode()} and cuts it into {count} pieces"
            yield Problem("split marker", detail, *found.span())


def _not_a_prefix(review: Review, specials: Specials) -> Iterator[Problem]:
    if not review.rendering.prompt_and_reply:
        return
    prompt_text, whole_text = review.rendering.prompt_and_reply
    prompt, whole = (review.tokenizer.encode(text, specials=specials) for text in (prompt_text, whole_text))
    if (at := first_difference(prompt, whole[: len(prompt)])) is not None:
        ends, goes_on = (review.tokenizer.decode(ids[at : at + 4]) for ids in (prompt, whole))
        why = "the reply merges with the prompt's end" if whole_text.startswith(prompt_text) else "the texts differ"
        change = f"at index {at}, “{ends}” becomes “{goes_on}”"
        detail = f"the prompt's ids are not a prefix of prompt plus reply, since {why}: {change}"
        yield Problem("not a prefix", detail)
