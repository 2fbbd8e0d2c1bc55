"""Every real tokenizer that the tests can open, by one name."""

from tests.support import oracles, sources

REAL = (*sources.BUNDLED, "bert-cased", "roberta", "xlm-r", "whisper", "deepseek-v3", "qwen3.5", "llama3", "llama4")
REAL += ("o200k", "cl100k", "kimi-k2", "glm-5")


def path_of(name):
    if name in sources.BUNDLED:
        return name
    if name == "qwen3.5":
        return oracles.qwen_tokenizer_json(name)
    if name in sources.PACKAGED:
        return sources.packaged(name)
    if name in sources.OPENAI_ENCODINGS:
        return sources.openai_rank_file(name)
    if name in sources.REPOS:
        return sources.hub_file(name)
    return sources.utok(name)


def tokenizer(name):
    return sources.load(path_of(name))
