"""Where each part of the Compare screen goes, and which view it opens in.

A short text              A long text
┌──────────────────┐      ┌──────────────────┐
│ editor           │      │ bar of views     │
│ bar of views     │      │ editor │ pane  │▐│
│ aligned view     │      │        │ pane  │ │
│ disagreements    │      │        │ pane  │ │
│ detail           │      │ detail           │
└──────────────────┘      └──────────────────┘
"""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import islice, takewhile
from math import ceil
from typing import NamedTuple

from textual.geometry import NULL_REGION, Region, Size

from inspector.display.cells import View
from inspector.ui.compare.detail import Detail
from inspector.ui.compare.scene import Scene
from inspector.ui.widgets.flow import TITLE_LINES
from inspector.ui.widgets.text_rows import text_rows

_BAR_LINES = 1
_SCROLLBAR_WIDTH = 2
_MARGIN = 1
_LEAST_SIZE = Size(12, 6)

# Over a short text the editor takes at least one row in this many, and at most one in that many.
_LEAST_EDITOR_SHARE = 9
_MOST_EDITOR_SHARE = 4
_FEWEST_EDITOR_ROWS = 2
# A sentence with its ids. The detail table leaves room for it, even while the text is shorter.
_BANDS_FOR_A_SENTENCE = 2
# A band that is no higher is kept empty for the sentence to grow into. A higher one would be a hole in the screen.
_HIGHEST_EMPTY_BAND = 5
_LEAST_SPARE_HEIGHT = 4

_EDITOR_WIDTH_SHARE = 0.3
_EDITOR_WIDTH_SHARE_BESIDE_ONE = 0.45
_NARROWEST_COLUMN = 45
# Narrower still only where the panes would otherwise be too low to read.
_NARROWEST_CRAMPED_COLUMN = 24
_LOWEST_PANE = 3
_COMFORTABLE_PANE = 5
# Under a pane's last row, so that a sentence can be added without the pane growing or scrolling.
_SPARE_ROWS = 2
# Panes that scroll share the height by the rows that they need for this much of the text.
_MEASURED_BYTES = 400
# As in Thai or Hindi.
_MOST_BYTES_IN_A_CELL = 3


class DetailWish(Enum):
    IF_ROOMY = auto()
    # After a jump to a disagreement or a flag, which the table explains.
    IF_POSSIBLE = auto()
    OPEN = auto()
    FOLDED = auto()


class Wishes(NamedTuple):
    """What the user has chosen. None leaves the choice to the text."""

    view: View | None = None
    is_aligned: bool | None = None
    detail: DetailWish = DetailWish.IF_ROOMY


class Arrangement(NamedTuple):
    """A part that has no region is hidden."""

    is_short: bool = True
    view: View = View.TEXT
    is_aligned: bool = False
    # Whether the whole text fitted, when this was arranged.
    shows_everything: bool = False
    editor: Region = NULL_REGION
    bar: Region = NULL_REGION
    # The aligned view, or each pane.
    tokens: Sequence[Region] = ()
    scrollbar: Region = NULL_REGION
    detail: Region = NULL_REGION
    # The foot of the tokens' room, for as long as they leave it empty. It has a short text's disagreements or, with
    # one family, a table of its tokens.
    spare: Region = NULL_REGION

    def spare_below(self, tokens_bottom: int) -> Region:
        taken = max(tokens_bottom - self.spare.y, 0)
        if self.spare.height - taken < _LEAST_SPARE_HEIGHT:
            return NULL_REGION
        _, left = self.spare.split_horizontal(taken)
        return left

    def families_with_room(self) -> int:
        if self.is_aligned:
            return self.tokens[0].height // lines_in_a_row(self.view)
        return len(self.tokens)


def editor_alone(size: Size) -> Arrangement:
    return Arrangement(editor=_page(size))


def _page(size: Size) -> Region:
    return Region(_MARGIN, 0, size.width - 2 * _MARGIN, size.height)


class _Tokens(NamedTuple):
    """How the tokens fill an area."""

    regions: list[Region]
    shows_everything: bool
    is_roomy: bool
    is_readable: bool


class _Bands(NamedTuple):
    """A band is one stretch of the aligned view: a row for each family, all of the same text."""

    needed: int
    fitting: int


def lines_in_a_row(view: View) -> int:
    return 2 if view.has_captions else 1


def band_height(families: int, view: View) -> int:
    """With the blank line that ends it."""
    return families * lines_in_a_row(view) + 1


def arrange(scene: Scene, size: Size, wishes: Wishes) -> Arrangement:
    if not scene.families or size.height < _LEAST_SIZE.height or size.width < _LEAST_SIZE.width:
        return editor_alone(size)
    width = max(size.width - 2 * _MARGIN - _SCROLLBAR_WIDTH, 1)
    most_editor_rows = max(size.height // _MOST_EDITOR_SHARE, _FEWEST_EDITOR_ROWS)
    rows = _count(text_rows(scene.live.buffer, 0, width, escaped=scene.look.escaped), most_editor_rows)
    if rows < most_editor_rows:
        # One is spare.
        editor_rows = max(rows + 1, size.height // _LEAST_EDITOR_SHARE)
        if view := _view_if_short(scene, _area_under_editor(size, editor_rows), is_one_row=rows == 1):
            return _under_editor(scene, size, wishes._replace(view=wishes.view or view), editor_rows)
    return _beside_editor(scene, size, wishes)


def _view_if_short(scene: Scene, area: Region, *, is_one_row: bool) -> View | None:
    """A text is short if it fits whole under the editor: with its ids if it can, and otherwise without.

    A single row keeps its ids even if it has to scroll, as long as half of it shows.
    """
    area = area._replace(height=area.height - TITLE_LINES)
    with_ids = _count_bands(scene, area, View.IDS)
    if with_ids.needed <= with_ids.fitting:
        return View.IDS
    if is_one_row and with_ids.needed <= 2 * with_ids.fitting:
        return View.IDS
    without = _count_bands(scene, area, View.TEXT)
    if is_one_row or without.needed <= without.fitting:
        return View.TEXT
    return None


def _area_under_editor(size: Size, editor_rows: int) -> Region:
    top = TITLE_LINES + editor_rows + _BAR_LINES
    return Region(_MARGIN, top, size.width - _MARGIN - _SCROLLBAR_WIDTH, size.height - top)


def _under_editor(scene: Scene, size: Size, wishes: Wishes, editor_rows: int) -> Arrangement:
    view = wishes.view or View.IDS
    is_aligned = wishes.is_aligned is not False and view is not View.TABLE
    page = _page(size)
    editor, rest = page.split_horizontal(TITLE_LINES + editor_rows)
    bar, _ = rest.split_horizontal(_BAR_LINES)
    area = _area_under_editor(size, editor_rows)
    tokens, detail_height = _tokens_and_detail(scene, area, view, wishes.detail, is_aligned=is_aligned)

    _, detail = page.split_horizontal(-detail_height)
    tokens_bottom = max(region.bottom for region in tokens.regions)
    spare = Region(page.x, tokens_bottom, page.width, detail.y - tokens_bottom)
    would_repeat_table = len(scene.families) == 1 and view is View.TABLE
    if would_repeat_table or not tokens.shows_everything:
        spare = NULL_REGION
    return Arrangement(
        is_short=True,
        view=view,
        is_aligned=is_aligned,
        shows_everything=tokens.shows_everything,
        editor=editor,
        bar=bar,
        tokens=_reaching_down(tokens.regions, detail.y),
        scrollbar=Region(area.right, area.y, _SCROLLBAR_WIDTH, detail.y - area.y),
        detail=detail,
        spare=spare,
    )


def _beside_editor(scene: Scene, size: Size, wishes: Wishes) -> Arrangement:
    view = wishes.view or View.TEXT
    is_aligned = bool(wishes.is_aligned) and view is not View.TABLE
    page = _page(size)
    bar, rest = page.split_horizontal(_BAR_LINES)
    share = _EDITOR_WIDTH_SHARE if len(scene.families) > 1 else _EDITOR_WIDTH_SHARE_BESIDE_ONE
    editor_width = round(page.width * share)
    left = page.x + editor_width + _MARGIN
    area = Region(left, rest.y, size.width - left - _SCROLLBAR_WIDTH, rest.height)
    tokens, detail_height = _tokens_and_detail(scene, area, view, wishes.detail, is_aligned=is_aligned)

    height = rest.height - detail_height
    return Arrangement(
        is_short=False,
        view=view,
        is_aligned=is_aligned,
        shows_everything=tokens.shows_everything,
        editor=Region(page.x, rest.y, editor_width, height),
        bar=bar,
        tokens=_reaching_down(tokens.regions, rest.y + height),
        scrollbar=Region(area.right, rest.y, _SCROLLBAR_WIDTH, height),
        detail=Region(page.x, rest.y + height, page.width, detail_height),
    )


def _reaching_down(regions: Sequence[Region], bottom: int) -> list[Region]:
    """The lowest regions take the room that nothing else needs."""
    lowest = max(region.y for region in regions)
    return [region._replace(height=bottom - lowest) if region.y == lowest else region for region in regions]


def _tokens_and_detail(
    scene: Scene, area: Region, view: View, wish: DetailWish, *, is_aligned: bool
) -> tuple[_Tokens, int]:
    """The two share an area. Where the tokens need the room, the detail table is folded into its title."""
    place = _aligned if is_aligned else _panes
    detail_height = min(Detail.full_height(len(scene.families)), max(area.height // 2, TITLE_LINES))
    if wish is not DetailWish.FOLDED:
        tokens = place(scene, area._replace(height=area.height - detail_height), view)
        is_possible = wish is DetailWish.IF_POSSIBLE and tokens.is_readable
        if tokens.is_roomy or is_possible or wish is DetailWish.OPEN:
            return tokens, detail_height
    return place(scene, area._replace(height=area.height - TITLE_LINES), view), TITLE_LINES


def _count_bands(scene: Scene, area: Region, view: View) -> _Bands:
    """Those that are needed are counted only until they are more than twice too many."""
    families = len(scene.families)
    fitting = (area.height + 1) // band_height(families, view)
    far_too_many = 2 * fitting + 1
    if not _might_fit(scene, area):
        return _Bands(far_too_many, fitting)
    rows_in_band = families + 1
    rows = _count(scene.band_rows(0, area.width, view), far_too_many * rows_in_band)
    return _Bands(rows // rows_in_band, fitting)


def _aligned(scene: Scene, area: Region, view: View) -> _Tokens:
    families = len(scene.families)
    height_of_band = band_height(families, view)
    needed, fitting = _count_bands(scene, area, view)
    kept = _BANDS_FOR_A_SENTENCE if height_of_band <= _HIGHEST_EMPTY_BAND else 1
    region = area._replace(height=min(kept * height_of_band, area.height))
    # Folding the detail table is of use only if that makes room for another band.
    fitting_if_folded = (area.height + Detail.full_height(families)) // height_of_band
    enough = min(max(needed, _BANDS_FOR_A_SENTENCE), fitting_if_folded)
    is_readable = fitting > 0
    return _Tokens([region], needed <= fitting, is_readable and fitting >= enough, is_readable)


def _panes(scene: Scene, area: Region, view: View) -> _Tokens:
    """One under another if the whole text shows so, and otherwise in as many columns as there is room for."""
    most_columns = _most_columns(len(scene.families), area, view)
    if most_columns > 1 and _might_fit(scene, area):
        stacked = _grid(scene, area, view, columns=1)
        if stacked.shows_everything:
            return stacked
    return _grid(scene, area, view, most_columns)


def _most_columns(families: int, area: Region, view: View) -> int:
    columns = min(max(area.width // _NARROWEST_COLUMN, 1), families)
    is_cramped = area.height // families < _lowest_pane(view)
    if columns == 1 and is_cramped and area.width >= 2 * _NARROWEST_CRAMPED_COLUMN:
        columns = 2
    # Four panes in three columns would leave two holes, and be no lower than in two.
    rows = ceil(families / columns)
    return ceil(families / rows)


def _lowest_pane(view: View) -> int:
    return max(_LOWEST_PANE, TITLE_LINES + lines_in_a_row(view))


def _grid(scene: Scene, area: Region, view: View, columns: int) -> _Tokens:
    families = range(len(scene.families))
    step = (area.width + _MARGIN) // columns
    width = step - _MARGIN
    might_fit = _might_fit(scene, area)
    measured_bytes = len(scene.live.buffer) if might_fit else _MEASURED_BYTES
    needs = [_lines_needed(scene, family, Size(width, area.height), view, measured_bytes) for family in families]
    # Panes that stand side by side have one height.
    row_needs = [max(needs[first : first + columns]) for first in families[::columns]]
    shows_everything = might_fit and sum(row_needs) <= area.height
    if shows_everything:
        spare = min((area.height - sum(row_needs)) // len(row_needs), _SPARE_ROWS * lines_in_a_row(view))
        heights = [need + spare for need in row_needs]
    else:
        heights = _shared_out(area.height, row_needs, _lowest_pane(view))

    regions = []
    for family in families:
        row, column = divmod(family, columns)
        top = area.y + sum(heights[:row])
        # In a tiny terminal the last panes have no room at all.
        if row == 0 or top < area.bottom:
            regions.append(Region(area.x + column * step, top, width, heights[row]))
    usual_height = area.height // len(heights)
    is_roomy = shows_everything or usual_height >= _COMFORTABLE_PANE
    return _Tokens(regions, shows_everything, is_roomy, is_readable=usual_height >= _lowest_pane(view))


def _lines_needed(scene: Scene, family: int, most: Size, view: View, measured_bytes: int) -> int:
    """For a pane with its headings, to show the first bytes of the text. It is counted only until it is too many."""
    headings = TITLE_LINES + 1 if view is View.TABLE else TITLE_LINES
    if scene.live.is_slow_at(0):
        return headings + most.height
    rows = scene.pane_rows(family, 0, most.width, view)
    measured = takewhile(lambda row: row.start < measured_bytes, rows)
    return headings + max(_count(measured, most.height), 1) * lines_in_a_row(view)


def _shared_out(total: int, needs: Sequence[int], least: int) -> list[int]:
    """Each gets the least, if there is that much. Then line after line goes to the one that lacks the largest share.

    >>> _shared_out(20, [10, 30], least=3)
    [5, 15]
    """
    heights = [max(min(least, total // len(needs)), 1)] * len(needs)
    while sum(heights) < total:
        neediest = min(range(len(needs)), key=lambda index: heights[index] / needs[index])
        heights[neediest] += 1
    return heights


def _might_fit(scene: Scene, area: Region) -> bool:
    """A quick test, which spares laying out a text that plainly does not."""
    bytes_shown = len(scene.live.buffer) * len(scene.families)
    return bytes_shown <= _MOST_BYTES_IN_A_CELL * area.area and not scene.live.is_slow_at(0)


def _count(items: Iterable[object], most: int) -> int:
    return len(list(islice(items, most)))
