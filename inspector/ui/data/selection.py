"""Which of a ledger's rows are listed, in what order, and which of them is chosen."""

from collections.abc import Sequence

import numpy as np

from inspector.analysis.data.ledger import Ledger, Order
from inspector.analysis.data.sets.results import RowResult


class RowSelection:
    def __init__(self) -> None:
        self.order = Order()
        # A row is listed if it has any of these kinds of problem. With none, every row is.
        self.kinds: Sequence[str] = ()
        # If there is one, each count is shown as a multiple of this row's.
        self.baseline: RowResult | None = None
        # The places in the list of the chosen row, and of the one at the top of the screen.
        self.place = 0
        self.top = 0
        self.ledger = Ledger(0)
        self._indexes = np.zeros(0, np.int64)

    def __len__(self) -> int:
        return len(self._indexes)

    @property
    def chosen(self) -> RowResult | None:
        return self.ledger[int(self._indexes[self.place])] if len(self) else None

    def start_again(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self._indexes = ledger.indexes(self.order, self.kinds)
        self.place = 0
        self.top = 0

    def take_new_rows(self) -> None:
        """A row that the user has moved to stays under the pointer, while others come in around it."""
        earlier = self._indexes
        self._indexes = self.ledger.indexes(self.order, self.kinds)
        if self.place:
            place = int(np.argmax(self._indexes == earlier[self.place]))
            self.top += place - self.place
            self.place = place

    def move_to(self, place: int) -> None:
        self.place = max(min(place, len(self) - 1), 0)

    def in_sight(self, room: int) -> list[RowResult]:
        """It scrolls no further than it takes to show the chosen row, and never past the end."""
        latest = min(self.place, len(self) - room)
        earliest = max(self.place - room + 1, 0)
        self.top = max(min(self.top, latest), earliest)
        return [self.ledger[index] for index in self._indexes[self.top : self.top + room].tolist()]
