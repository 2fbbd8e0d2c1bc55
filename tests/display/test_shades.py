from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from inspector.analysis.compare.comparison import compare
from inspector.display.cells import Look, shaded, token_cells
from inspector.display.painting import paint
from inspector.display.palette import DARK, QUIET_INKS, STRONG_INKS
from inspector.display.rows import wrapped
from tests.support import sources, texts
from tests.support.sources import load

FOUR = sources.BUNDLED[:4]
PROSE = "All of us are born free and equal in the eyes of the law, and we should act to one another as friends. "


def cells_of(comparison, family, first=0):
    tokenizer, tokens = comparison.tokenizers[family], comparison.tokens[family]
    return list(token_cells(tokenizer, tokens, comparison.data, Look(), shaded(comparison, family), first=first))


def compared(text, names=FOUR):
    return compare(list(map(load, names)), text)


def test_a_sentence_takes_two_quiet_and_two_strong_shades():
    comparison = compared("47 + 38, said the strawberry")
    quiet_1, quiet_2, _ = QUIET_INKS
    strong_1, strong_2, _ = STRONG_INKS
    tekken = [strong_1, strong_2, quiet_1, strong_1, strong_2, strong_1, quiet_1, quiet_2, quiet_1, strong_1, strong_2]
    gpt2 = [strong_1, quiet_1, strong_1, quiet_1, quiet_2, quiet_1, strong_1]
    assert [cell.shade for cell in cells_of(comparison, 1)] == tekken
    assert [cell.shade for cell in cells_of(comparison, 2)] == gpt2


@given(texts.mixed_text())
def test_strong_shades_are_exactly_the_disagreements_and_quiet_ones_are_shared(text):
    comparison = compared(text)
    quiet = {}
    for family in range(4):
        for cell in cells_of(comparison, family):
            if cell.shade is None:
                continue
            is_disputed = any(start <= cell.start < end for start, end in comparison.disagreements)
            assert (cell.shade in STRONG_INKS) == is_disputed
            if not is_disputed:
                assert quiet.setdefault(cell.start, cell.shade) == cell.shade


@given(texts.mixed_text(), st.sampled_from([FOUR, ["gpt2"], ["t5", "bert", "gpt2"]]))
def test_tokens_that_touch_never_share_a_background(text, names):
    for row in wrapped(cells_of(compared(text, names), 0), 1000):
        segments = iter(paint(row.cells, DARK))
        backgrounds = []
        for cell in row.cells:
            own = [next(segments) for _ in cell.face.parts]
            backgrounds += [segment.style.bgcolor.name for segment in own[:1]]
        assert all(left != right or left == DARK.background for left, right in pairwise(backgrounds))


def test_one_more_word_changes_only_the_shades_near_it():
    text = PROSE * 6
    before = [cell.shade for cell in cells_of(compared("So " + text, ["gpt2", "qwen3"]), 0)]
    after = [cell.shade for cell in cells_of(compared("So then " + text, ["gpt2", "qwen3"]), 0)]
    assert set(before) <= set(QUIET_INKS) and len(before) > 130
    assert before[-100:] == after[-100:]


def test_a_view_that_starts_far_into_a_text_has_the_same_shades():
    comparison = compared(texts.source_code()[:20_000])
    whole = cells_of(comparison, 2)
    for cell in (whole[1500], whole[-40]):
        later = cells_of(comparison, 2, first=cell.start)
        assert later == whole[-len(later) :]


def test_a_family_alone_keeps_its_colours():
    assert {cell.shade for cell in cells_of(compared("47 cats", ["gpt2"]), 0)} == {None}


def test_a_token_with_line_ends_has_one_shade_where_its_lines_stand_side_by_side():
    comparison = compared("a\n\n\nb", ["qwen3", "gpt2"])
    line_ends = [cell for cell in cells_of(comparison, 0) if cell.start == 1]
    assert len(line_ends) == 3 and len({segment.style for segment in paint(line_ends, DARK)}) == 1
