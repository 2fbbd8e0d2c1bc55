from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from inspector.analysis.explain.trace import Explanation, trace_piece
from inspector.display.explain.inks import MergeInks
from tests.support.sources import load


@given(st.text("aeinrst猫", min_size=1, max_size=30))
def test_a_symbol_keeps_its_colour_and_neighbours_differ(word):
    tokenizer = load("gpt2")
    work = trace_piece(tokenizer, Explanation(tokenizer, word).pieces[0]).work
    inks = MergeInks(work)
    ink_of_symbol = {}
    for moves in range(work.move_count + 1):
        assert all(left != right for left, right in pairwise(inks.after(moves)))
        start = 0
        for symbol, ink in zip(work.symbols_after(moves), inks.after(moves), strict=True):
            assert ink_of_symbol.setdefault((start, symbol), ink) == ink
            start += len(symbol)
