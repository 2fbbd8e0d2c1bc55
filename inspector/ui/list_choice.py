"""Which of a paste's lists a screen reads."""

from dataclasses import dataclass, field

from textual.binding import Binding

from inspector.errors import TokviewError
from inspector.text.pasted_ids.choice import UnclearPaste
from inspector.ui.choices import next_of

NEXT_LIST = Binding("alt+z", "next_list", "list", tooltip="Read the next of the paste's lists")


@dataclass
class ListChoice:
    # Of all the paste's lists.
    names: list[str] = field(default_factory=list)
    # None stands for the one that is plainly the ids.
    wanted: str | None = None

    def forget(self) -> None:
        """An edited paste may have other lists."""
        self.names = []
        self.wanted = None

    def take_next(self) -> None:
        self.wanted = next_of([None, *self.names], self.wanted)

    def offer_after(self, error: TokviewError) -> str:
        """What to tell the user. If the paste is unclear, the lists that it could mean become the choices."""
        if not isinstance(error, UnclearPaste):
            return str(error)
        self.names = error.names
        return f"{error}; choose one with {NEXT_LIST.key}"
