"""The baseline for `tokview data`: the script that a fine-tuner would write."""

import json
import sys
import time

from transformers import PreTrainedTokenizerFast

tokenizer = PreTrainedTokenizerFast.from_pretrained(sys.argv[1])
started = time.perf_counter()
total = 0
with open(sys.argv[2], encoding="utf-8") as rows:  # noqa: PTH123
    for line in rows:
        text = tokenizer.apply_chat_template(json.loads(line)["messages"], tokenize=False)
        total += len(tokenizer.backend_tokenizer.encode(text, add_special_tokens=False))
print(total, time.perf_counter() - started)
