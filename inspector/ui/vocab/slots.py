"""The list of slots, and the map of the id range above it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.message import Message

from inspector.analysis.vocab.audit import Audit
from inspector.analysis.vocab.browse import Browser, Region
from inspector.analysis.vocab.scripts import SCRIPTS
from inspector.display.palette import TOKEN_COLOURS, Palette
from inspector.display.vocab import SLOT_HEADERS, slot_row, status_colour
from inspector.ui.widgets.lines import Line, Lines, fitted, title_line

_DENSITY = " ▂▃▄▅▆▇█"
_FIXED_WIDTHS = {0: 7, 3: 7, 5: 17}


@dataclass
class SlotChosen(Message):
    """By its id on the map, or by its place in the list."""

    id: int | None = None
    index: int | None = None


class SlotList(Lines):
    first = 0
    _index = 0

    @property
    def row_count(self) -> int:
        return max(self.size.height - 1, 1)

    def update(self, browser: Browser, audit: Audit | None, ids: Sequence[int], index: int, palette: Palette) -> None:
        self.first, self._index = (
            max(min(self.first, index, len(ids) - self.row_count), index - self.row_count + 1, 0),
            index,
        )
        flexible = max((self.size.width - sum(_FIXED_WIDTHS.values()) - 7) // 3, 4)
        widths = [_FIXED_WIDTHS.get(column, flexible) for column in range(len(SLOT_HEADERS))]

        def cells(values: Sequence[str]) -> list[str]:
            return [
                fitted(v.rjust(w) if h.startswith(">") else v, w) + " " for v, w, h in zip(values, widths, SLOT_HEADERS)
            ]

        lines = [[Segment(" " + "".join(cells([h.lstrip(">") for h in SLOT_HEADERS])), palette.on_base(palette.muted))]]
        for at, id in enumerate(ids[self.first : self.first + self.row_count], self.first):
            number, text, data, rank, parents, status = cells(slot_row(browser, audit, id))
            lines.append(
                [
                    Segment(
                        ("▶" if at == index else " ") + number,
                        palette.on_base(palette.warning, True) if at == index else palette.base,
                    ),
                    Segment(text.rstrip(), palette.style(id % TOKEN_COLOURS, lit=at == index)),
                    Segment(text[len(text.rstrip()) :] + data, palette.on_base(palette.muted)),
                    Segment(rank + parents, palette.base),
                    Segment(
                        status, palette.on_base(status_colour(audit.status(id), palette) if audit else palette.muted)
                    ),
                ]
            )
        self.show(lines if ids else [*lines, [Segment(" No slot fits.", palette.on_base(palette.muted))]])

    def on_click(self, event: events.Click) -> None:
        self.post_message(SlotChosen(index=self.first + event.y - 1))

    def on_mouse_scroll_down(self) -> None:
        self.first += 3
        self.post_message(SlotChosen(index=self._index + 3))

    def on_mouse_scroll_up(self) -> None:
        self.first = max(self.first - 3, 0)
        self.post_message(SlotChosen(index=self._index - 3))


class IdMap(Lines):
    _regions: Sequence[Region] = ()

    def update(self, title: str, detail: str, regions: Sequence[Region], current: int | None, palette: Palette) -> None:
        """Each stretch of ids has its commonest script's colour and initial, and under it a bar for its dead slots."""
        self._regions = regions
        colours = dict(zip(SCRIPTS, (*palette.chart, palette.muted, palette.text, palette.lit[0], *palette.tokens)))
        scripts: Line = [
            Segment(r.script[0] if palette.is_plain else "█", palette.on_base(colours[r.script])) for r in regions
        ]
        dead = "".join(_DENSITY[math.ceil(math.sqrt(r.dead_share) * (len(_DENSITY) - 1))] for r in regions)
        place = sum(region.first_id <= current for region in regions) - 1 if current is not None else -1
        legend: Line = [Segment("▃ ", palette.on_base(palette.bad)), Segment("dead  ", palette.on_base(palette.muted))]
        for script in dict.fromkeys(region.script for region in regions):
            legend += [
                Segment("" if palette.is_plain else "■ ", palette.on_base(colours[script])),
                Segment(f"{script}  ", palette.on_base(palette.muted)),
            ]
        marker = [Segment(" " * place + "▲" * (place >= 0), palette.on_base(palette.warning))]
        heading = title_line(title, detail, self.size.width, palette, is_active=False)
        self.show(
            [heading, [Segment(dead, palette.on_base(palette.bad))], list(Segment.simplify(scripts)), marker, legend]
        )

    def on_click(self, event: events.Click) -> None:
        if event.x < len(self._regions):
            self.post_message(SlotChosen(id=self._regions[event.x].first_id))
