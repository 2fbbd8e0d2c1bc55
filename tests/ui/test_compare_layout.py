"""Where things stand on the Compare screen, and when they may move."""

from itertools import combinations

import pytest
from textual import events
from textual.geometry import Region, Size

from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.live import LiveComparison
from inspector.display.cells import Look, View
from inspector.text.buffer import Buffer
from inspector.ui.compare.layout import DetailWish, Wishes, arrange
from inspector.ui.compare.scene import Scene
from inspector.ui.families import OpenFamily
from tests.support import oracles, sources, texts
from tests.ui.driver import running, settled

FOUR = sources.BUNDLED[:4]
SENTENCE = "In 2027 the price rose 12.5% a tonne."
TYPED = "So 47 strawberries cost more than 38 tokens, said nobody who had ever counted them."
CHINESE = "我的猫喜欢草莓，也喜欢在花园里睡觉。\n"


def arranged(text, names=FOUR, size=(120, 34), **wishes):
    tokenizers = list(map(sources.load, names))
    live = LiveComparison(Buffer(text), Lineup(tokenizers))
    scene = Scene(live, [OpenFamily(None, tokenizer) for tokenizer in tokenizers], Look())
    return arrange(scene, Size(*size), Wishes(**wishes))


@pytest.mark.parametrize("size", [(80, 22), (120, 34), (200, 53)])
def test_a_sentence_opens_aligned_with_ids_and_a_long_text_in_panes(size):
    short = arranged(SENTENCE, size=size)
    assert (short.view, short.is_aligned, short.shows_everything) == (View.IDS, True, True)
    assert short.editor.bottom <= short.tokens[0].y
    long = arranged(texts.source_code(), size=size)
    assert (long.view, long.is_aligned, len(long.tokens)) == (View.TEXT, False, 4)
    assert all(long.editor.right < pane.x for pane in long.tokens)
    assert len({pane.x for pane in long.tokens}) == (2 if size[0] == 200 else 1)


def test_a_family_that_needs_more_rows_gets_a_higher_pane():
    qwen3, gpt2 = arranged(CHINESE * 100, ["qwen3", "gpt2"]).tokens
    assert gpt2.height > 2 * qwen3.height


@pytest.mark.slow
@pytest.mark.parametrize("size", [(5, 2), (12, 6), (30, 8), (60, 15), (80, 22), (131, 33), (200, 53)])
@pytest.mark.parametrize("count", [1, 3, 8])
def test_parts_never_overlap_or_leave_the_screen(size, count):
    names = (sources.BUNDLED * 2)[:count]
    choices = [{}, {"view": View.TABLE}, {"view": View.BYTES, "is_aligned": True}, {"detail": DetailWish.OPEN}]
    for text in ("", SENTENCE, CHINESE * 6, texts.source_code()):
        for wishes in choices:
            parts = arranged(text, names, size, **wishes)
            regions = [parts.editor, parts.bar, *parts.tokens, parts.scrollbar, parts.detail]
            shown = [region for region in regions if region.width > 0 and region.height > 0]
            assert all(Region(0, 0, *size).contains_region(region) for region in shown), (text, wishes, parts)
            assert not any(one.overlaps(other) for one, other in combinations(shown, 2)), (text, wishes, parts)
            spare = parts.spare_below(0)
            assert not spare or parts.bar.bottom < spare.y < spare.bottom == parts.detail.y


def places(app):
    board = app.app.screen.board
    return [view.region for view in board.views], board.editor.region.offset, board.arrangement.view


@pytest.mark.slow
@pytest.mark.parametrize(("text", "size"), [(None, (80, 24)), ("", (120, 36)), (CHINESE * 4, (120, 36))])
async def test_nothing_moves_while_a_sentence_is_typed(text, size):
    async with running(text, FOUR, size=size) as app:
        before = places(app)
        for word in TYPED.split():
            await app.press(*word, "space")
            assert places(app) == before


@pytest.mark.slow
async def test_the_disagreements_fill_the_room_that_the_tokens_leave():
    async with running("47 cats", FOUR, size=(80, 24)) as app:
        panel = app.app.screen.query_one("DisagreementPanel")
        assert panel.display and panel.region.height == 8
        await app.press("end", *" and 38 dogs eat 85 of them")
        assert not panel.display and app.shown.count("\nsmollm2 ") == 2


async def test_a_paste_and_a_deletion_arrange_the_screen_anew():
    async with running(None) as app:
        board = app.app.screen.board
        app.app.post_message(events.Paste(texts.source_code()[:3000]))
        await settled(app.pilot)
        assert not board.arrangement.is_short and "qwen3 · " in app.shown
        await app.press("ctrl+a", "4", "7")
        assert board.arrangement.is_short and str(oracles.for_family("gpt2")[0]("47")[0]) in app.shown


@pytest.mark.slow
async def test_typed_lines_outgrow_the_short_arrangement_only_at_a_line_end():
    async with running("", size=(80, 24)) as app:
        for _ in range(8):
            before = places(app)
            await app.press(*"a line")
            assert places(app) == before
            await app.press("enter")
        assert not app.app.screen.board.arrangement.is_short


async def click_on(app, text, widget):
    bar = app.app.screen.query_one(widget)
    await app.pilot.click(bar, (bar.plain_text.index(text), 0))
    await settled(app.pilot)


@pytest.mark.slow
async def test_views_are_tabs_and_a_choice_outlasts_a_paste():
    async with running("47 cats") as app:
        await click_on(app, "bytes", "ViewBar")
        assert "34  37  20 63 61 74 73" in app.shown
        app.app.post_message(events.Paste(texts.source_code()[:3000]))
        await settled(app.pilot)
        assert app.app.screen.board.arrangement.view is View.BYTES
        await click_on(app, "aligned", "ViewBar")
        assert app.app.screen.board.arrangement.is_aligned
        await click_on(app, "table", "ViewBar")
        assert "offsets" in app.shown


async def test_a_folded_detail_table_opens_for_a_jump_and_by_its_key():
    async with running(None, FOUR, size=(80, 24)) as app:
        detail = app.app.screen.query_one("Detail")
        assert detail.size.height == 1
        await app.press("ctrl+n")
        assert all(name in detail.plain_text for name in FOUR) and detail.size.height == 6
        await app.press("alt+t")
        assert detail.size.height == 1
