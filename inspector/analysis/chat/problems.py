"""The mistakes in a rendered conversation that fine-tuners trip over."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from inspector.analysis.chat.render import Origin, Rendering
from inspector.analysis.compare.comparison import tokens_within
from inspector.analysis.decode.difference import first_difference
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Token, Tokens

# What templates write to mark turns, whether or not the tokenizer has a token for it.
_MARKER_FORMS = (
    r"<(?:\||｜)[^\s<>]{1,80}>",  # <|im_start|>, <｜User｜>
    r"<[^\s<>]{1,40}\|>",  # <turn|>
    r"<</?SYS>>",
    r"\[/?[A-Z][A-Z_]{2,30}\]",  # [INST]
    r"</?(?:s|bos|eos|think|\w+_of_\w+)>",  # <s>, <start_of_turn>
)
_MARKER = re.compile("|".join(_MARKER_FORMS).encode())
_IDS_QUOTED = 4


class ProblemKind(StrEnum):
    DOUBLED_BOS = "doubled BOS"
    INJECTED = "control token in content"
    SPLIT_MARKER = "split marker"
    NOT_A_PREFIX = "not a prefix"


class Problem(NamedTuple):
    kind: ProblemKind
    detail: str
    start: int = 0
    end: int = 0


def problems_in(tokenizer: Tokenizer, rendering: Rendering, tokens: Tokens, specials: Specials) -> list[Problem]:
    return [
        *_doubled_bos(tokenizer, tokens),
        *_injected(tokenizer, rendering, tokens),
        *_split_markers(tokenizer, rendering, tokens),
        *_not_a_prefix(tokenizer, rendering, specials),
    ]


def _doubled_bos(tokenizer: Tokenizer, tokens: Tokens) -> Iterator[Problem]:
    if len(tokens) <= 1:
        return
    first, second = tokens[:2]
    name = first.bytes.decode(errors="replace")
    is_bos = first.id in tokenizer.spec.prefix_ids or name == tokenizer.spec.roles.get("bos_token")
    if not is_bos or second.id != first.id:
        return
    # A token that the tokenizer adds covers no text.
    if first.end == 0:
        why = "the template writes one and the tokenizer adds another"
    else:
        why = "it is written twice"
    yield Problem(ProblemKind.DOUBLED_BOS, f"the prompt starts with two {name}: {why}", 0, second.end)


def _injected(tokenizer: Tokenizer, rendering: Rendering, tokens: Tokens) -> Iterator[Problem]:
    for start, end in rendering.content:
        for index in tokens_within(tokens, start, end):
            token = tokens[index]
            if token.end > start and _is_control(tokenizer, token):
                detail = f"a message contains {token.bytes.decode()}, which becomes control token {token.id}"
                yield Problem(ProblemKind.INJECTED, detail, token.start, token.end)


def _is_control(tokenizer: Tokenizer, token: Token) -> bool:
    added = tokenizer.vocabulary.added.get(token.id)
    if added is None or token.id == tokenizer.spec.model.unknown_id:
        return False
    if added.special:
        return True
    # A reasoning model's replies rightly hold <think>.
    return bool(_MARKER.fullmatch(token.bytes)) and b"think" not in token.bytes


def _split_markers(tokenizer: Tokenizer, rendering: Rendering, tokens: Tokens) -> Iterator[Problem]:
    reported = set()
    for found in _MARKER.finditer(rendering.text.encode()):
        marker = found[0].decode()
        start, end = found.span()
        if marker in reported or rendering.origin(start, end) is Origin.CONTENT:
            continue
        indexes = tokens_within(tokens, start, end)
        pieces = [index for index in indexes if tokens.starts[index] < tokens.ends[index]]
        if len(pieces) > 1:
            reported.add(marker)
            detail = f"{tokenizer.name} has no token for {marker} and cuts it into {len(pieces)} pieces"
            yield Problem(ProblemKind.SPLIT_MARKER, detail, start, end)


def _not_a_prefix(tokenizer: Tokenizer, rendering: Rendering, specials: Specials) -> Iterator[Problem]:
    """A model is trained on prompt plus reply, and run on the prompt alone. It should see the same ids both times."""
    if not rendering.prompt_and_reply:
        return
    prompt_text, whole_text = rendering.prompt_and_reply
    prompt = tokenizer.encode(prompt_text, specials=specials)
    whole = tokenizer.encode(whole_text, specials=specials)
    at = first_difference(prompt, whole[: len(prompt)])
    if at is None:
        return
    if whole_text.startswith(prompt_text):
        why = "the reply merges with the prompt's end"
    else:
        why = "the texts differ"
    alone = tokenizer.decode(prompt[at : at + _IDS_QUOTED])
    with_reply = tokenizer.decode(whole[at : at + _IDS_QUOTED])
    change = f"at index {at}, “{alone}” becomes “{with_reply}”"
    detail = f"the prompt's ids are not a prefix of prompt plus reply, since {why}: {change}"
    yield Problem(ProblemKind.NOT_A_PREFIX, detail)
