import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from inspector.analysis.compare.comparison import compare
from inspector.display.cells import Look, View, shaded, token_cells
from inspector.display.depths import without_colour
from inspector.display.escape import label
from inspector.display.painting import painted_lines
from inspector.display.palette import DARK
from inspector.display.rows import bands, columns, wrapped
from tests.support import sources, texts
from tests.support.sources import load


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        (b" a\t\r\n\0\x1b", "·a→␍↵␀␛"),
        (b"\xe7\x8c", "‹e7 8c›"),
        ("\u0301a".encode(), "◌\u0301a"),
        ("\u200d👩\u200d👧\ufe0f".encode(), "‹U+200D›👩\u200d👧‹U+FE0F›"),
        ("\u202e\ufffd\xa0".encode(), "‹U+202E›‹U+FFFD›‹U+00A0›"),
    ],
)
def test_labels(data, shown):
    assert label(data) == shown


@given(st.binary(max_size=12) | texts.mixed_text().map(str.encode))
def test_no_label_has_a_control_or_a_replacement_character(data):
    assert not regex.search(r"[\p{Cc}\p{Cs}\p{Bidi_Control}\ufffd]", label(data))
    assert regex.fullmatch(r"[!-~·↵→‹› \p{Block=Control_Pictures}]*", label(data, escaped=True))


def shown(name, text, **look):
    look = Look(without_colour(DARK), **look)
    cells = list(token_cells(load(name), load(name).tokenize(text), text.encode(), look))
    return "\n".join("".join(segment.text for segment in line) for line in painted_lines(cells, look))


def test_without_colour_every_boundary_and_mark_still_shows():
    assert shown("smollm2", "a\x04 b<|im_end|>") == "a│∅␄│·b│◆<|im_end|>│"
    assert shown("bert", "Hi 😀") == "≈hi│·│?[UNK]│"


def test_captions_stand_under_their_tokens():
    assert shown("gpt2", "47 strawberry", view=View.IDS) == "47│  ·strawberry│\n2857 41236       "
    assert shown("gpt2", "47 a", view=View.BYTES) == "47│    ·a│    \n34 37  20 61  "


@given(texts.mixed_text(), st.integers(16, 60), st.sampled_from([View.TEXT, View.IDS, View.BYTES]))
def test_rows_fit_and_shared_boundaries_line_up(text, width, view):
    comparison = compare(list(map(load, sources.BUNDLED)), text)
    look = Look(view=view)
    cells = list(token_cells(load("t5"), comparison.tokens[5], comparison.data, look))
    for row in wrapped(cells, width):
        (line_width,) = {sum(cell_len(s.text) for s in line) for line in painted_lines(row.cells, look)}
        assert line_width <= width
    stretches = columns(comparison, look, 0, 0, [shaded(comparison, family) for family in range(7)])
    rows = [row for row in bands(stretches, 7, width, look) if row.cells]
    for band in zip(*[iter(rows)] * 7):
        assert len({sum(cell.face.width for cell in row.cells) for row in band}) == 1
