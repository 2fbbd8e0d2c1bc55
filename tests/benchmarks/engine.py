"""The commands and the analyses, each beside the library that does the same job."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import gguf
import tokenizers

import inspector
from inspector.analysis.learn.train import SPLITS, Trainer
from inspector.analysis.vocab.audit.auditor import Auditor
from inspector.progress import no_progress
from tests.benchmarks import inputs
from tests.benchmarks.encoding import tiktoken_for_qwen3
from tests.benchmarks.timing import seconds
from tests.support import llama_cpp, oracles, sources
from tests.support.command import TOKVIEW

ROUNDS = 5
DATA_ROWS = 30_000
ROWS_SCRIPT = Path(__file__).with_name("rows_script.py")
TOKENIZERS_SCRIPT = "import sys, tokenizers; print(tokenizers.Tokenizer.from_file(sys.argv[1]).encode(sys.argv[2]).ids)"


def run(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def commands():
    sentence, file = "The quick brown fox jumps over 13 lazy dogs.", str(oracles.qwen_tokenizer_json("qwen3"))
    pairs = [
        (
            seconds(run, *TOKVIEW, "encode", "-m", "qwen3", sentence),
            seconds(run, sys.executable, "-c", TOKENIZERS_SCRIPT, file, sentence),
        )
        for _ in range(2 * ROUNDS + 1)
    ]
    ours, theirs = (statistics.median(times) * 1000 for times in zip(*pairs))
    yield (
        "`tokview encode` of a sentence",
        f"{ours:.0f} ms",
        f"a tokenizers script {theirs:.0f} ms",
        theirs / ours,
        "≥ 2",
    )

    text = inputs.code(10**8)
    size, path = len(text.encode()) / 1e6, inputs.saved(text)
    encoding = tiktoken_for_qwen3()
    blocks = [text[at : at + 10**6] for at in range(0, len(text), 10**6)]
    rounds = []
    for _ in range(3):
        our_time = seconds(run, *TOKVIEW, "count", "-m", "qwen3", path)
        rounds.append((our_time, seconds(lambda: sum(map(len, map(encoding.encode_ordinary, blocks))))))
    ours, theirs = (size / statistics.median(times) for times in zip(*rounds))
    yield (
        f"`tokview count` on {size:.0f} MB of code",
        f"{ours:.1f} MB/s",
        f"tiktoken {theirs:.1f} MB/s",
        ours / theirs,
        "≥ 1.5",
    )


def data_sets():
    rows = (json.dumps(row, ensure_ascii=False) + "\n" for row in inputs.conversations(DATA_ROWS))
    path = inputs.saved("".join(rows))
    for name in ("smollm2", "tekken"):
        folder = transformers_folder(name)
        script = subprocess.run([sys.executable, ROWS_SCRIPT, folder, path], capture_output=True, check=True)
        their_total, their_seconds = script.stdout.split()
        started = time.perf_counter()
        printed = subprocess.run([*TOKVIEW, "data", path, "-m", name, "--format", "json"], capture_output=True)
        ours = DATA_ROWS / (time.perf_counter() - started)
        theirs = DATA_ROWS / float(their_seconds)
        assert json.loads(printed.stdout)["families"][0]["tokens"] == int(their_total)
        yield (
            f"`tokview data` on {DATA_ROWS:,} chats, {name}",
            f"{ours:,.0f} rows/s",
            f"a transformers script {theirs:,.0f} rows/s",
            ours / theirs,
            "≥ 2",
        )


def transformers_folder(name):
    if name == "smollm2":
        sources.hub_file(name, "tokenizer_config.json")
        return sources.hub_file(name).parent
    from transformers.integrations.mistral import convert_tekken_tokenizer

    tokenizer = convert_tekken_tokenizer(str(sources.packaged(name)))
    tokenizer.chat_template = sources.load(name).spec.chat_templates["default"]
    folder = sources.scratch(name)
    tokenizer.save_pretrained(folder)
    return folder


def analyses():
    path = oracles.qwen_tokenizer_json("qwen3.5")
    library = tokenizers.Tokenizer.from_file(str(path))
    theirs = seconds(
        lambda: [library.encode(library.decode([id])).ids == [id] for id in range(library.get_vocab_size())]
    )
    ours = seconds(lambda tokenizer: Auditor(tokenizer).audit(no_progress), inspector.load(path))
    yield (
        "A full audit of 248,000 slots",
        f"{ours:.1f} s",
        f"a tokenizers round trip {theirs:.1f} s",
        ours / theirs,
        "≤ 1",
    )

    text = inputs.code(10**6)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    library = tokenizers.Tokenizer(tokenizers.models.BPE())
    library.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = tokenizers.pre_tokenizers.ByteLevel.alphabet()
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=1256, initial_alphabet=alphabet, show_progress=False)
    theirs = seconds(library.train_from_iterator, text.splitlines(keepends=True), trainer)
    ours = seconds(lambda: Trainer(text, SPLITS["gpt2"]).go_to(1000))
    yield (
        "Training 1,000 merges on 1 MB",
        f"{ours:.2f} s",
        f"the tokenizers trainer {theirs:.2f} s",
        ours / theirs,
        "≤ 3",
    )

    path = llama_cpp.write_gguf(
        llama_cpp.keys_of_tokenizer_json(oracles.qwen_tokenizer_json("qwen3")) | {"pre": "qwen2"}
    )
    ours, theirs = seconds(inspector.load, path), seconds(gguf.GGUFReader, path)
    yield "First opening of a GGUF, 152,000 slots", f"{ours:.2f} s", f"GGUFReader {theirs:.1f} s", theirs / ours, "≥ 10"
