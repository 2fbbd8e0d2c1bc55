"""Rows that are put together from kept snippets are the rows that wrapping and painting afresh would give."""

from itertools import chain

from hypothesis import given
from hypothesis import strategies as st

from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.live import LiveComparison
from inspector.display.cells import Look, View
from inspector.display.compare.family_block import FamilyBlock
from inspector.display.compare.snippets import PlacedBlock, painted_row, rows_of_blocks
from inspector.display.painting import painted_lines
from inspector.display.rows import wrapped
from inspector.text.buffer import Buffer
from tests.support.sources import load

PARTS = st.sampled_from([" cat", " 12345", "\n", "\n\n  ", " 你好", " " + "=" * 40, " 👍🏽", " unbelievable"])


@given(st.lists(PARTS, min_size=1, max_size=40), st.integers(4, 50), st.sampled_from([View.TEXT, View.IDS]), st.data())
def test_before_and_after_an_edit(parts, width, view, data):
    buffer = Buffer("".join(parts))
    live = LiveComparison(buffer, Lineup([load("gpt2"), load("qwen3")]), block_bytes=12)
    buffer.listeners.append(live.edited)
    look = Look(view=view)
    for _ in range(3):
        places = st.integers(0, len(buffer)).map(buffer.character_start)
        top = data.draw(places)
        lit = tuple(sorted([data.draw(places), data.draw(places)]))
        blocks = [
            PlacedBlock(FamilyBlock(block, 1, None, None), base, max(top - base, 0))
            for base, block in live.blocks_from(top)
        ]
        cells = chain.from_iterable(block.cells(look, base, first) for block, base, first in blocks)
        expected = list(wrapped(cells, width))
        rows = list(rows_of_blocks(blocks, look, width))
        assert [row._replace(cells=list(row.cells)) for row in rows] == expected
        painted = [painted_row(row, look, lit) for row in rows]
        assert painted == [painted_lines(row.cells, look, lit) for row in expected]
        edited = data.draw(places)
        buffer.replace(edited, edited, data.draw(PARTS))
