"""What the widgets of the Compare screen draw, and its tokens as rows of any width."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.live import LiveComparison
from inspector.analysis.compare.positions import Overflow
from inspector.display.cells import Look, View
from inspector.display.compare.costs import change_text
from inspector.display.compare.family_block import FamilyBlock
from inspector.display.compare.labels import Labels, Standing
from inspector.display.compare.snippets import PlacedBlock, rows_of_blocks
from inspector.display.painting import NOTHING_LIT
from inspector.display.ranks import priority_name
from inspector.display.rows import Column, Row, bands, columns
from inspector.text.buffer import Span
from inspector.ui.families import OpenFamily

GUTTER_WIDTH = 6
_NARROWEST_ROW = 4


@dataclass
class Scene:
    """Each sequence has an item for each family, or is empty if it does not apply or is not known yet."""

    live: LiveComparison
    families: Sequence[OpenFamily]
    look: Look
    lit: Span = NOTHING_LIT
    # The index of the active family.
    active: int = 0
    has_selection: bool = False
    # The number of tokens that the selection touches.
    selected: Sequence[int] = ()
    # How many tokens more there are than when the text was opened.
    changes: Sequence[int] = ()
    follows_changes: bool = False
    limit: int | None = None
    overflows: Sequence[Overflow | None] = ()
    shows_line_costs: bool = False
    # Of the lines that have been drawn since the last edit, by their starts. Every pane needs the same ones.
    line_costs: dict[int, list[int]] = field(default_factory=dict)

    def gutter_width(self, view: View) -> int:
        if self.shows_line_costs and view is not View.TABLE:
            return GUTTER_WIDTH
        return 0

    def pane_rows(self, family: int, offset: int, width: int, view: View) -> Iterator[Row]:
        room = max(width - self.gutter_width(view), _NARROWEST_ROW)
        return rows_of_blocks(self._blocks(family, offset), self.look._replace(view=view), room)

    def band_rows(self, offset: int, width: int, view: View) -> Iterator[Row]:
        look = self.look._replace(view=view)
        room = self.labels().room_in(width - self.gutter_width(view))
        return bands(self._columns(offset, look), len(self.families), room, look)

    def labels(self) -> Labels:
        return Labels(list(map(self._standing, range(len(self.families)))), self.look)

    def _standing(self, family: int) -> Standing:
        cost = self.live.totals.costs[family]
        return Standing(
            name=self.families[family].name,
            cost=cost,
            change=self.change_note(family) if self.follows_changes else None,
            is_active=family == self.active,
            priority=priority_name(self.families[family].tokenizer),
            selected=self.selected[family] if self.selected else None,
            is_over_limit=self.limit is not None and cost.tokens > self.limit,
        )

    def change_note(self, family: int) -> str:
        return change_text(self.changes[family]) if self.changes else ""

    def _blocks(self, family: int, offset: int) -> Iterator[PlacedBlock]:
        for base, block in self.live.blocks_from(offset):
            yield PlacedBlock(self._family_block(family, base, block), base, first=max(offset - base, 0))

    def _columns(self, offset: int, look: Look) -> Iterator[Column]:
        for base, block in self.live.blocks_from(offset):
            annotations = [
                self._family_block(family, base, block).annotations() for family in range(len(self.families))
            ]
            yield from columns(block, look, base, max(offset - base, 0), annotations)

    def _family_block(self, family: int, base: int, block: Comparison) -> FamilyBlock:
        overflow = self.overflows[family] if self.overflows else None
        over_limit = None
        if overflow and overflow.block_start == base:
            over_limit = overflow.index_in_block
        return FamilyBlock(block, family, self.families[family].flagger, over_limit)
