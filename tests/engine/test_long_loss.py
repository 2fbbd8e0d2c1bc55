"""A long text's loss is measured with NumPy, and must be what the plain measure gives."""

from unittest import mock

import pytest
from hypothesis import given

from inspector.engine import long_loss
from inspector.engine.batch.records import count_kept
from inspector.engine.tokens import kept_ids
from tests.support import families, texts

LOSSY = "!\x04! a\x04 <unk> [UNK] \u3000 é e\u0301 กี้ 🫠\U00040000 \u200b\x00x  \n"


@pytest.mark.parametrize("name", ["bert", "t5", "smollm2", "mistral-v3"])
@given(text=texts.mixed_text())
def test_pages_lose_what_the_whole_loses(name, text):
    tokenizer = families.tokenizer(name)
    text = text + LOSSY + text
    data = text.encode()
    records = tokenizer.records(text)
    with mock.patch.multiple(long_loss, _RECORDS_IN_A_PAGE=5, _BYTES_IN_A_SLICE=7):
        assert tokenizer.loss._measure_long(data, records) == tokenizer.loss.measure(data, records)
    assert count_kept(records) == len(kept_ids(records))
