"""The main screen, and what its keys do."""

import asyncio
from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType

from inspector.analysis.compare.comparison import Comparison
from inspector.display.cells import View
from inspector.errors import TokviewError
from inspector.text.buffer import Span
from inspector.ui.compare.live_view import LiveView

_VIEWS = list(View)


class CompareScreen(LiveView):
    NAME = "compare"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+n", "seek('disagreement', 1)", "next", tooltip="Next disagreement"),
        Binding("ctrl+o", "app.pick_families", "families", tooltip="Add, remove and reorder families"),
        Binding("ctrl+t", "cycle_view", "view", tooltip="Next view: text, ids, bytes, ranks, table"),
        Binding("ctrl+g", "explain", "explain", tooltip="Explain the piece at the cursor"),
        Binding("ctrl+l", "toggle_aligned", "align", tooltip="Aligned view on or off"),
        Binding("ctrl+f", "seek('flag', 1)", "flag", tooltip="Next dead-slot flag"),
        Binding("ctrl+r", "seek('disagreement', -1)", "previous", tooltip="Previous disagreement"),
        Binding("ctrl+d", "share", "copy", tooltip="Copy ids, tokens or Markdown, or export"),
        Binding("shift+tab", "next_family", show=False, tooltip="Make the next family the active one"),
        Binding("f10", "insert_dead_slots", show=False, tooltip="Insert examples of the families' dead slots"),
    ]

    def _flags(self, block: Comparison) -> list[Span]:
        flaggers = [(family.flagger, tokens) for family, tokens in zip(self.scene.families, block.tokens)]
        return sorted(
            {flag[:2] for flagger, tokens in flaggers if flagger for flag in flagger.flags(block.text, tokens)}
        )

    def action_seek(self, what: str, direction: int) -> None:
        spans_of: Callable[[Comparison], list[Span]] = (
            self._flags if what == "flag" else lambda block: block.disagreements
        )

        async def seek() -> None:
            buffer, cursor, edit = self.session.buffer, self.editor.cursor, self.last_key
            is_on_one = self.chosen is not None and self.chosen[0] == cursor
            # From the cursor to one end, and then round from the other.
            for origin in (cursor, -1 if direction > 0 else len(buffer) + 1):
                for base, block in self.scene.live.blocks_from(min(max(origin, 0), len(buffer)), direction):
                    for start, end in spans_of(block)[::direction]:
                        distance = (buffer.character_start(base + start) - origin) * direction
                        if distance > 0 or (distance == 0 and not is_on_one):
                            return self.choose((base + start, base + end))
                    await asyncio.sleep(0)
                    if edit != self.last_key:
                        return None
            is_waiting = what == "flag" and not all(family.flagger for family in self.scene.families)
            return self.notify("The audits are still running." if is_waiting else f"This text has no {what}s.")

        self.in_background(seek, "seek")

    def action_cycle_view(self) -> None:
        self.scene.look = self.session.look(_VIEWS[(_VIEWS.index(self.scene.look.view) + 1) % len(_VIEWS)])
        self.update()

    def action_toggle_aligned(self) -> None:
        self.is_aligned = not self.is_aligned
        self.arrange_panes()
        self.update()

    def action_explain(self) -> None:
        base, block = self.scene.live.block_at(self.scene.lit[0])
        self.tokview.explain(block.text, self.scene.lit[0] - base)

    def action_insert_dead_slots(self) -> None:
        if not (
            examples := [text for family in self.scene.families if family.flagger for text in family.flagger.examples()]
        ):
            raise TokviewError("no open family has a dead slot that text can spell, or their audits are still running")
        self.editor.action_type("\n".join(examples) + "\n")

    def action_share(self, choice: str = "") -> None:
        from inspector.ui.compare.share import share

        share(self, choice)

    def show_text(self, text: str) -> None:
        self.editor.set_text(text)
        self.notify("Ctrl+Z brings your own text back.")
