"""The mistakes in a conversation's tokens that fine-tuners trip over."""

import re
from collections.abc import Iterator, Mapping

from inspector.analysis.chat.findings import Finding, Problem, ProblemKind, Remark
from inspector.analysis.chat.render import Origin, Rendering, Reply
from inspector.analysis.compare.comparison import tokens_within
from inspector.analysis.decode.difference import first_difference
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Token, Tokens, kept_ids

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
# Llama 2, the first Mistral and Zephyr were trained with these as plain text. All three end a reply with </s>.
_TEXT_MARKERS = frozenset({"[INST]", "[/INST]", "<<SYS>>", "<</SYS>>", "<|system|>", "<|user|>", "<|assistant|>"})
# A generation prompt may open a thought, or write an empty one, where a finished reply has none.
_THOUGHT_AT_THE_END = re.compile(r"(?:</?think>|<\|channel>thought\s*<channel\|>)\s*\Z")


def check_tokens(
    tokenizer: Tokenizer,
    rendering: Rendering,
    tokens: Tokens,
    records: Mapping[str, bytes],
    untrained_replies: set[int],
) -> Iterator[Finding]:
    """`records` has those of both texts in the rendering's `prompt_and_reply`."""
    yield from _doubled_bos(tokenizer, tokens)
    yield from _injected(tokenizer, rendering, tokens)
    yield from _split_markers(tokenizer, rendering, tokens)
    yield from _not_a_prefix(tokenizer, rendering, records)
    yield from _reply_ends(tokenizer, rendering, untrained_replies)
    if rendering.lacks_eos:
        detail = f"the template writes eos_token, which {tokenizer.name} does not define, so nothing is written"
        yield Problem(ProblemKind.UNDEFINED_EOS, detail)


def check_length(tokens: Tokens, trained: list[bool] | None, limit: int) -> Iterator[Problem]:
    if len(tokens) <= limit:
        return
    detail = f"{len(tokens):,} tokens, where the limit is {limit:,}"
    if trained and any(trained):
        detail += f"; cutting there loses {sum(trained[limit:]):,} of the {sum(trained):,} that are trained"
    yield Problem(ProblemKind.TOO_LONG, detail, tokens.starts[limit], tokens.ends[-1])


def _reply_ends(tokenizer: Tokenizer, rendering: Rendering, untrained_replies: set[int]) -> Iterator[Finding]:
    """A model that is never trained on an end token does not learn to stop."""
    replies = rendering.replies or []
    for reply in replies:
        if reply.message in untrained_replies:
            continue
        which = f"message {reply.message + 1} (assistant)"
        if reply.end_marker == "":
            detail = f"no end token follows {which}, so a model trained on it does not learn to stop"
            yield Problem(ProblemKind.NO_END_TOKEN, detail, max(reply.start, reply.end - 1), reply.end)
        elif reply.end_marker and _is_left_unmarked(rendering, reply):
            detail = f"the {reply.end_marker} after {which} is outside {{% generation %}}, so it is not trained"
            yield Problem(ProblemKind.NO_END_TOKEN, detail, reply.end - len(reply.end_marker.encode()), reply.end)
    if not replies or replies[-1].message in untrained_replies:
        return
    last = replies[-1]
    eos = tokenizer.spec.roles.get("eos_token")
    if last.end_marker is None and rendering.stops_at_next_turn:
        yield Remark("This model stops by opening the next turn, so a trainer must add <|user|> after the last reply.")
    elif last.end_marker and eos and eos.encode() not in rendering.text.encode()[last.start : last.end]:
        advice = "Generation stops there only if it is listed as a stop token."
        yield Remark(f"The last reply ends with {last.end_marker}, but eos_token is {eos}. {advice}")


def _is_left_unmarked(rendering: Rendering, reply: Reply) -> bool:
    """Whether `{% generation %}` covers no marker at the reply's end. Of two in a row, the first is enough."""
    if rendering.generation is None:
        return False
    return not any(start < reply.end and end > reply.ending_start for start, end in rendering.generation)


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
    added = tokenizer.vocabulary.added
    for start, end in rendering.content:
        indexes = tokens_within(tokens, start, end)
        if added.keys().isdisjoint(tokens.ids[indexes.start : indexes.stop]):
            continue
        for index in indexes:
            token = tokens[index]
            if token.end > start and _is_control(tokenizer, token):
                detail = f"a message contains {token.bytes.decode()}, which becomes control token {token.id}"
                yield Problem(ProblemKind.INJECTED, detail, token.start, token.end)


def _is_control(tokenizer: Tokenizer, token: Token) -> bool:
    added = tokenizer.vocabulary.added.get(token.id)
    if added is None or token.id == tokenizer.spec.model.unknown_id:
        return False
    # A reasoning model's replies rightly hold <think>.
    if token.bytes in (b"<think>", b"</think>"):
        return False
    # Gemma has a token for each HTML tag, and these two are among them.
    if token.bytes in (b"<s>", b"</s>") and token.bytes.decode() not in tokenizer.spec.roles.values():
        return added.special
    return added.special or bool(_MARKER.fullmatch(token.bytes))


def _split_markers(tokenizer: Tokenizer, rendering: Rendering, tokens: Tokens) -> Iterator[Problem]:
    passed_over: set[str] = set()
    if tokenizer.spec.roles.get("eos_token") == "</s>":
        passed_over.update(_TEXT_MARKERS)
    # Olmo 3, for one, was trained to spell these out.
    if any("<think>" in source for source in tokenizer.spec.chat_templates.values()):
        passed_over.update(("<think>", "</think>"))
    for found in _MARKER.finditer(rendering.text.encode()):
        start, end = found.span()
        indexes = tokens_within(tokens, start, end)
        if len(indexes) == 1:
            continue
        marker = found[0].decode()
        if marker in passed_over or rendering.origin(start, end) is Origin.CONTENT:
            continue
        pieces = [index for index in indexes if tokens.starts[index] < tokens.ends[index]]
        if len(pieces) > 1:
            passed_over.add(marker)
            detail = f"{tokenizer.name} has no token for {marker} and cuts it into {len(pieces)} pieces"
            yield Problem(ProblemKind.SPLIT_MARKER, detail, start, end)


def _not_a_prefix(tokenizer: Tokenizer, rendering: Rendering, records: Mapping[str, bytes]) -> Iterator[Finding]:
    """A model is trained on prompt plus reply, and run on the prompt alone. It should see the same ids both times."""
    if not rendering.prompt_and_reply:
        return
    prompt_text, whole_text = rendering.prompt_and_reply
    if records[whole_text].startswith(records[prompt_text]):
        return
    prompt = kept_ids(records[prompt_text])
    whole = kept_ids(records[whole_text])
    at = first_difference(prompt, whole[: len(prompt)])
    if at is None:
        return
    if rendering.forgets_reasoning:
        yield Remark(
            "The prompt for the last reply shows earlier reasoning, which the finished conversation leaves out."
        )
        return
    if _parts_at_a_thought(prompt_text, whole_text):
        yield Remark(
            "The generation prompt opens or closes a thought, and the finished reply does not start the same way."
        )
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


def _parts_at_a_thought(prompt: str, whole: str) -> bool:
    before_thought = prompt
    while found := _THOUGHT_AT_THE_END.search(before_thought):
        before_thought = before_thought[: found.start()]
    return before_thought != prompt and whole.startswith(before_thought)
