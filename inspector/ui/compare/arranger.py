"""When the Compare screen is arranged anew: at a paste, a resize or a choice, but never while one types a sentence."""

from textual.geometry import Size

from inspector.text.buffer import Change
from inspector.ui.compare.layout import Arrangement, Wishes, arrange
from inspector.ui.compare.scene import Scene

# More than a key or an input method brings at once.
_LARGE_CHANGE_BYTES = 32


class Arranger:
    def __init__(self) -> None:
        self.wishes = Wishes()
        self._current: Arrangement | None = None
        # All but the text that the current arrangement depends on. None once the text calls for a new one.
        self._conditions: tuple[object, ...] | None = None

    def follow(self, change: Change, *, has_scrolled: bool) -> None:
        if self._current is None:
            return
        is_pasted = len(change.inserted) > _LARGE_CHANGE_BYTES
        may_have_become_short = len(change.removed) > _LARGE_CHANGE_BYTES and not self._current.is_short
        # A text that is typed outgrows its arrangement, which gives way between two lines.
        was_small = self._current.is_short or self._current.shows_everything
        has_outgrown = b"\n" in change.inserted and was_small and has_scrolled
        if is_pasted or may_have_become_short or has_outgrown:
            self._conditions = None

    def is_due(self, scene: Scene, size: Size) -> bool:
        return self._conditions != self._conditions_of(scene, size)

    def arrange(self, scene: Scene, size: Size) -> Arrangement:
        self._conditions = self._conditions_of(scene, size)
        self._current = arrange(scene, size, self.wishes)
        return self._current

    def _conditions_of(self, scene: Scene, size: Size) -> tuple[object, ...]:
        look = scene.look
        modes = (scene.live.lineup.specials, scene.live.lineup.add_special)
        return size, self.wishes, scene.families, modes, look.escaped, look.bars, scene.shows_line_costs
