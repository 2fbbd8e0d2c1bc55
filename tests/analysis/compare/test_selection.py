from hypothesis import given
from hypothesis import strategies as st

from inspector.analysis.compare.comparison import compare, tokens_within
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.selection import comparison_of, selected_in, touched_ids
from inspector.analysis.compare.summary import summarise
from inspector.text.buffer import Buffer
from tests.support import texts
from tests.support.sources import load

PADDING = "Some words that put cuts on either side.\n" * 20


@given(
    texts.mixed_text(),
    st.sampled_from(["", PADDING]),
    st.tuples(st.floats(0, 1), st.floats(0, 1)),
    st.sampled_from([["gpt2", "qwen3"], ["bert", "t5", "mistral-v3"]]),
    st.booleans(),
)
def test_a_selection_has_the_tokens_that_it_has_in_the_whole_text(middle, padding, places, names, add_special):
    buffer = Buffer(f"{padding}{middle}.{padding}")
    start, end = sorted(buffer.character_start(int(place * len(buffer))) for place in places)
    if end == len(buffer):
        end += 1
    tokenizers = list(map(load, names))
    lineup = Lineup(tokenizers, add_special=add_special)
    part = comparison_of(lineup, selected_in(buffer, lineup, (start, end)))
    assert buffer.utf8(start, end) in part.data
    summarise(part)
    whole = compare(tokenizers, buffer.text(), add_special=add_special)
    for tokenizer, tokens, own in zip(tokenizers, whole.tokens, part.tokens):
        alone = Lineup([tokenizer], add_special=add_special)
        touched = [tokens.ids[index] for index in tokens_within(tokens, start, end)]
        assert touched_ids(alone, selected_in(buffer, alone, (start, end))) == touched
        assert own.ids.tobytes() in tokens.ids.tobytes()
        assert set(touched) <= set(own.ids)
        covered = sum(token.end - token.start for token in own) + sum(last - first for first, last in own.dropped)
        assert covered == len(part.data)
