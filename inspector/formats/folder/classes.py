"""The tokenizer classes of transformers that tokview knows, and which of them runs a folder."""

from enum import Enum
from functools import cache
from typing import Any, NamedTuple

import msgspec

from inspector.formats.folder import class_steps
from inspector.formats.folder.sidecars import ListedToken, Sidecars
from inspector.formats.hf_steps import Component
from inspector.storage import DATA

_END_OF_TEXT = "<|endoftext|>"
_MASK = {"content": "<mask>", "lstrip": True}


class Files(Enum):
    """What a class reads its vocabulary from."""

    VOCAB_AND_MERGES = "vocab.json"
    VOCAB_TXT = "vocab.txt"
    SENTENCEPIECE_BPE = "SentencePiece BPE model"
    SENTENCEPIECE_UNIGRAM = "SentencePiece Unigram model"


class TokenizerClass(NamedTuple):
    # The first name is the one that is shown.
    names: tuple[str, ...]
    files: Files
    roles: dict[str, str | ListedToken]
    steps: class_steps.StepsMaker
    # The steps that transformers 4 gives a SentencePiece model, where they are others.
    steps_in_4: class_steps.StepsMaker | None = None
    # The roles of the tokens around a text. With none, the config's add_bos_token and add_eos_token decide.
    frame: tuple[str, str] | None = None
    model_options: Component | None = None

    @property
    def title(self) -> str:
        return f"{self.names[0]}Tokenizer"


GPT2 = TokenizerClass(
    names=("GPT2", "CodeGen"),
    files=Files.VOCAB_AND_MERGES,
    roles={"bos_token": _END_OF_TEXT, "eos_token": _END_OF_TEXT, "unk_token": _END_OF_TEXT},
    steps=class_steps.gpt2,
)
GPT_NEOX = GPT2._replace(
    names=("GPTNeoX",), roles=GPT2.roles | {"pad_token": "<|padding|>"}, steps=class_steps.gpt_neox
)
QWEN2 = TokenizerClass(
    names=("Qwen2",),
    files=Files.VOCAB_AND_MERGES,
    roles={"eos_token": _END_OF_TEXT, "unk_token": _END_OF_TEXT, "pad_token": _END_OF_TEXT},
    steps=class_steps.qwen2,
)
ROBERTA = TokenizerClass(
    names=("Roberta", "Bart", "Longformer", "LED"),
    files=Files.VOCAB_AND_MERGES,
    roles={"cls_token": "<s>", "sep_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>", "mask_token": _MASK},
    steps=class_steps.gpt2,
    frame=("cls_token", "sep_token"),
)
CLIP = TokenizerClass(
    names=("CLIP",),
    files=Files.VOCAB_AND_MERGES,
    roles={"bos_token": {"content": "<|startoftext|>", "normalized": True}, "eos_token": _END_OF_TEXT},
    steps=class_steps.clip,
    frame=("bos_token", "eos_token"),
    model_options={"end_of_word_suffix": "</w>", "unk_token": _END_OF_TEXT},
)
BERT = TokenizerClass(
    names=(
        *("Bert", "DistilBert", "Electra", "MobileBert", "ConvBert", "SqueezeBert", "LayoutLM", "Lxmert"),
        *("DPRContextEncoder", "DPRQuestionEncoder", "DPRReader"),
    ),
    files=Files.VOCAB_TXT,
    roles={
        "unk_token": "[UNK]",
        "sep_token": "[SEP]",
        "pad_token": "[PAD]",
        "cls_token": "[CLS]",
        "mask_token": "[MASK]",
    },
    steps=class_steps.bert,
    frame=("cls_token", "sep_token"),
)
MPNET = BERT._replace(names=("MPNet",), roles=ROBERTA.roles | {"unk_token": "[UNK]"})
LLAMA = TokenizerClass(
    names=("Llama",),
    files=Files.SENTENCEPIECE_BPE,
    roles={"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"},
    steps=class_steps.llama,
    steps_in_4=class_steps.llama_in_4,
)
GEMMA = TokenizerClass(
    names=("Gemma",),
    files=Files.SENTENCEPIECE_BPE,
    roles={"bos_token": "<bos>", "eos_token": "<eos>", "unk_token": "<unk>", "pad_token": "<pad>"},
    steps=class_steps.gemma,
)
T5 = TokenizerClass(
    names=("T5", "MT5"),
    files=Files.SENTENCEPIECE_UNIGRAM,
    roles={"eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"},
    steps=class_steps.t5,
    steps_in_4=class_steps.t5_in_4,
    frame=("", "eos_token"),
)
ALBERT = TokenizerClass(
    names=("Albert",),
    files=Files.SENTENCEPIECE_UNIGRAM,
    roles=BERT.roles | {"unk_token": "<unk>", "pad_token": "<pad>"},
    steps=class_steps.albert,
    steps_in_4=class_steps.albert_in_4,
    frame=("cls_token", "sep_token"),
)
_KNOWN = (GPT2, GPT_NEOX, QWEN2, ROBERTA, CLIP, BERT, MPNET, LLAMA, GEMMA, T5, ALBERT)


def class_called(name: str, files: Files | None = None) -> TokenizerClass | None:
    """The class of this name, if tokview knows it and it reads such files."""
    short_name = name.removesuffix("Tokenizer")
    for known in _KNOWN:
        if short_name in known.names and files in (None, known.files):
            return known
    return None


@cache
def _model_types() -> Any:
    return msgspec.json.decode((DATA / "model-types.json").read_bytes())


def class_name(sidecars: Sidecars) -> str:
    """The class that a folder names, or else the one that goes with its type of model, or else that type."""
    if sidecars.stated_class or not sidecars.model_type:
        return sidecars.stated_class
    return str(_model_types()["classes"].get(sidecars.model_type, sidecars.model_type))


def class_in_5(sidecars: Sidecars) -> TokenizerClass | None:
    """For some types of model, transformers 5 takes a class of its own choice, whatever the folder names."""
    if sidecars.model_type in _model_types()["overriding"]:
        return class_called(_model_types()["classes"][sidecars.model_type])
    return class_called(class_name(sidecars))
