"""The line under the sample, for someone who is new."""

from inspector.ui.widgets.bars import Bar, BarItem


class Welcome(Bar):
    def update(self) -> None:
        tour = BarItem([self._segment("New to tokens? Take the tour", self.session.palette.accent)], "app.go('learn')")
        self._show_items([tour])
