"""The line under the sample, for someone who is new: the tour, and today's main models."""

from inspector.catalog.families import MAIN_MODELS, main_models_are_here
from inspector.ui.navigation import SCREENS, ScreenName
from inspector.ui.session import Session
from inspector.ui.widgets.bars import Bar, BarItem


class Welcome(Bar):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # What it takes to have the main models, and the open families when that was found out.
        self._verb = ""
        self._open_keys: list[str] | None = None

    def update(self) -> None:
        """The wordiest form that fits."""
        tour_key = SCREENS[ScreenName.LEARN].key.upper()
        verb = self._verb_for_models()
        titles = ", ".join(MAIN_MODELS)
        wordings = (
            ("New to tokens? Take the ten-minute tour", f"{verb} today's main models: {titles}"),
            ("New? Take the tour", f"{verb} {titles}"),
            ("Tour", f"{verb} main models"),
        )
        for invitation, offer in wordings:
            left = [self._item(tour_key, invitation, f"app.go('{ScreenName.LEARN}')")]
            right = [self._item("alt+w", offer, "app.get_main_models")] if verb else []
            if self._room_between(left, right) >= 0:
                break
        self._show_ends(left, right)

    def _verb_for_models(self) -> str:
        """Nothing once they are all open."""
        open_keys = [family.key for family in self.session.families]
        if open_keys != self._open_keys:
            self._open_keys = open_keys
            self._verb = "Open" if main_models_are_here() else "Download"
        return "" if set(MAIN_MODELS.values()) <= set(open_keys) else self._verb

    def _item(self, key: str, text: str, action: str) -> BarItem:
        palette = self.session.palette
        key_segment = self._segment(f" {key} ", palette.warning, bold=True)
        return BarItem([key_segment, self._segment(f"{text} ", palette.accent)], action)
