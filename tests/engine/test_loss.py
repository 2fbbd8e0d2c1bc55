"""A long text's loss is measured on a sample of its tokens, and must be what measuring them all gives."""

from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.engine import loss
from inspector.engine.batch import sieve
from inspector.engine.batch.records import count_kept
from inspector.engine.tokens import kept_ids
from tests.support import families, texts

LOSSY = "!\x04! a\x04 <unk> [UNK] \u3000 é e\u0301 กี้ 🫠\U00040000 \u200b\x00x  \n"


@pytest.mark.parametrize("name", ["bert", "t5", "smollm2", "mistral-v3"])
@given(text=texts.mixed_text(), page=st.sampled_from([1, 5, 1000]))
def test_pages_lose_what_the_whole_loses(name, text, page):
    tokenizer = families.tokenizer(name)
    text = text + LOSSY + text
    data = text.encode()
    records = tokenizer.records(text)
    whole = tokenizer.loss._lost(data, records)
    in_small_pages = mock.patch.multiple(sieve, _RECORDS_IN_A_PAGE=page, _BYTES_AT_ONCE=7)
    with in_small_pages, mock.patch.object(loss, "LONG_TEXT_BYTES", 0):
        assert tokenizer.loss.measure(data, records) == whole
    assert count_kept(records) == len(kept_ids(records))
