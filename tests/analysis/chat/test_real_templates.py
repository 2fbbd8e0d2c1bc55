"""Every template in the `trl` wheel, against transformers and against TRL's own marks."""

import json
import re
from functools import cache

import pytest
from tokenizers import Tokenizer, models
from transformers import PreTrainedTokenizerFast
from transformers.utils.chat_template_utils import render_jinja_template

from inspector import TokviewError
from tests.analysis.chat.cases import CONVERSATIONS, ROLES, reviewed, trained_texts
from tests.support.trl_templates import trl_templates

pytestmark = pytest.mark.slow

THOUGHT_MARKERS = re.compile(r"</?think>|<\|channel>thought|\s")
# The two Mistrals move the system prompt to the last question, and lose it once that is answered.
# Gemma 4 and gpt-oss move or drop text that comes with a tool call.
NOT_A_PREFIX = {
    "system": ("mistral_7b_v0_3", "mistral_nemo"),
    "tools and text": ("diffusion_gemma", "gemma4_v5", "gemma4_v10", "gptoss"),
}


@cache
def library():
    return PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE()), **ROLES)


def librarys_text(source, conversation, **options):
    options |= {"chat_template": source, "tools": conversation.tools, **conversation.variables}
    try:
        return library().apply_chat_template(conversation.messages, tokenize=False, **options)
    except Exception:
        return None


def review_or_none(source, conversation, **options):
    try:
        return reviewed(source, conversation, **options)
    except TokviewError:
        return None


@cache
def reviews_of(case):
    """By the name of each template that accepts it."""
    reviews = {name: review_or_none(source, CONVERSATIONS[case]) for name, source in trl_templates().items()}
    accepted = {name: review for name, review in reviews.items() if review}
    assert len(accepted) > 100
    return accepted


def test_the_text_is_that_of_transformers():
    """A template at a time, since transformers keeps fewer compiled ones than there are."""
    assert len(trl_templates()) == 220
    for name, source in trl_templates().items():
        for case, conversation in CONVERSATIONS.items():
            review = reviews_of(case).get(name)
            expected = librarys_text(source, conversation, add_generation_prompt=conversation.awaits_reply)
            assert (review and review.rendering.text) == expected, (name, case)
        for case in ("turns", "parts", "think tags"):
            review = review_or_none(source, CONVERSATIONS[case], continue_final_message=True)
            expected = librarys_text(source, CONVERSATIONS[case], continue_final_message=True)
            assert (review and review.rendering.text) == expected, (name, case, "continued")


def test_generation_marks_are_read_as_transformers_reads_them():
    messages = CONVERSATIONS["turns"].messages
    marked = {name: review for name, review in reviews_of("turns").items() if review.rendering.generation}
    assert len(marked) > 100
    for name, review in marked.items():
        source = trl_templates()[name]
        [text], [spans] = render_jinja_template(
            [messages], chat_template=source, return_assistant_tokens_mask=True, **ROLES
        )
        assert "".join(trained_texts(review)) == "".join(text[start:end] for start, end in spans), name


@pytest.mark.parametrize("case", CONVERSATIONS)
def test_the_replies_are_those_that_trl_marks(case):
    compared = 0
    for name, review in reviews_of(case).items():
        twin = reviews_of(case).get(f"{name}_training")
        is_worked_out = review.rendering.generation is None and review.trained is not None
        if not (is_worked_out and twin and twin.rendering.text == review.rendering.text):
            continue
        compared += 1
        ours, theirs = ("".join(trained_texts(each)) for each in (review, twin))
        # Its generation prompt lacks this header after a tool's result, so the model has to write it.
        if name == "diffusion_gemma":
            ours = ours.replace("<|turn>model", "")
        # Their generation prompt closes the thought, so TRL trains no reasoning at all.
        if name in ("minicpmv4_7", "qwen3_5_nothink"):
            ours = re.sub(r"[^>]*</think>", "", ours)
        assert THOUGHT_MARKERS.sub("", ours) == THOUGHT_MARKERS.sub("", theirs), name
    assert compared > 20


@pytest.mark.parametrize("case", [case for case in CONVERSATIONS if case != "same words"])
def test_only_replies_are_trained(case):
    for name, review in reviews_of(case).items():
        if review.trained is None:
            assert "mangled content" in [problem.kind for problem in review.problems], name
            continue
        trained = "".join(trained_texts(review))
        for message in CONVERSATIONS[case].messages:
            for content in texts_of(message):
                text = content.rpartition("</think>")[2].strip()
                is_reply = message["role"] == "assistant"
                assert (text in trained) == (is_reply and text in review.rendering.text), name


def texts_of(message):
    content = message["content"] or []
    return [content] if isinstance(content, str) else [part["text"] for part in content]


def is_written_whole(conversation, text):
    """Judged by plain search, without the brackets that the checks use."""
    last = conversation.messages[-1]
    wanted = [last[field] for field in ("reasoning", "reasoning_content", "thinking") if last.get(field)]
    for message in conversation.messages:
        for content in texts_of(message):
            *thoughts, answer = re.split("</?think>", content)
            wanted += [answer, *thoughts] if message is last else [answer]
    if conversation.tools:
        # From the call and from the tool's description.
        wanted.append("Météo")
        if text.count("Zürich") < 2 and "Bern" not in text:
            return False
    as_data = ("[{'type'", '[{"type": "text"', json.dumps(json.dumps({"city": "Bern"})))
    return all(each.strip() in text for each in wanted) and not any(each in text for each in as_data)


@pytest.mark.parametrize("case", [case for case in CONVERSATIONS if case != "same words"])
def test_a_flag_is_raised_only_where_something_is_lost(case):
    for name, review in reviews_of(case).items():
        if name.removesuffix("_training") in NOT_A_PREFIX.get(case, ()):
            assert "not a prefix" in [problem.kind for problem in review.problems], name
        else:
            is_sound = is_written_whole(CONVERSATIONS[case], review.rendering.text)
            assert is_sound == (not review.problems), (name, review.problems)
