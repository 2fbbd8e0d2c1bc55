"""What fine-tuners have run into, each from a public report."""

from msgspec.structs import replace

from inspector.engine.tokenizer import Tokenizer
from tests.analysis.chat.cases import ASKED, CONVERSATIONS, calling, reviewed, said, tokenizer_for, trained_texts
from tests.support.trl_templates import trl_templates

YES = [ASKED, said("assistant", "Yes.")]


def test_reasoning_that_the_template_never_reads():
    """github.com/jingyaogong/minimind/issues/737"""
    unused = {"tools": None, "tool_calls": None}
    messages = [
        said("user", "修改句中错别字", reasoning_content="", **unused),
        said("assistant", "\n修改后的句子\n", reasoning_content="好，先找错别字。", **unused),
    ]
    [problem] = reviewed(trl_templates()["qwen2_5"], messages).problems
    assert 'leaves out the "reasoning_content" of message 2' in problem.detail


def test_a_base_models_eos_is_not_what_ends_a_reply():
    """github.com/hiyouga/LlamaFactory/issues/7454"""
    source = trl_templates()["qwen2_5_base"]
    spec = tokenizer_for(source).spec
    base = Tokenizer(replace(spec, roles={"eos_token": "<|endoftext|>"}))
    instruct = Tokenizer(replace(spec, roles={"eos_token": "<|im_end|>"}))
    [note] = reviewed(source, YES, base).notes
    assert "ends with <|im_end|>, but eos_token is <|endoftext|>" in note
    assert reviewed(source, YES, instruct).notes == []


def test_a_mask_that_leaves_out_the_end_token():
    """github.com/meta-pytorch/torchtune/issues/949 asks whether the end token is trained."""
    source = (
        "{% for m in messages %}<|{{ m.role }}|>{% if m.role == 'assistant' %}"
        "{% generation %}{{ m.content }}{% endgeneration %}{% else %}{{ m.content }}{% endif %}<|end|>"
        "{% endfor %}{% if add_generation_prompt %}<|assistant|>{% endif %}"
    )
    [problem] = reviewed(source, YES).problems
    assert "<|end|> after message 2 (assistant) is outside {% generation %}" in problem.detail
    assert trained_texts(reviewed(trl_templates()["llama3"], YES)) == ["Yes.<|eot_id|>"]


def test_a_reply_that_the_limit_cuts():
    """github.com/huggingface/transformers/issues/34494"""
    source = trl_templates()["gemma_training"]
    size = len(reviewed(source, YES).tokens)
    [problem] = reviewed(source, YES, limit=size - 4).problems
    assert "loses 4 of the 6 that are trained" in problem.detail


def test_a_template_with_no_marks_gives_trainers_an_empty_mask():
    """github.com/Liquid4All/liquid-finetune/pull/37"""
    review = reviewed(trl_templates()["gemma4"], YES)
    assert trained_texts(review) == ["Yes.<turn|>"]
    assert "mask would be empty" in review.trained_reason


def test_each_of_gpt_oss_channels_and_endings_is_trained():
    """github.com/NVIDIA-NeMo/Megatron-Bridge/pull/5389"""
    source = trl_templates()["gptoss"]
    first, last = trained_texts(reviewed(source, CONVERSATIONS["thinking"]))
    assert first == "<|channel|>final<|message|>En Suisse, près du lac.<|end|>"
    assert last.startswith("<|channel|>analysis<|message|>It is Japanese.<|end|>")
    assert last.endswith("京都.<|return|>")
    call, _ = trained_texts(reviewed(source, calling({"city": "Bern"})))
    assert call.endswith('{"city": "Bern"}<|call|>')
