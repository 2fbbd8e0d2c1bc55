"""The list of a text's disagreements, and the user's place in it. It outlives the dialog that shows it."""

from inspector.analysis.compare.live import LiveComparison
from inspector.analysis.compare.survey import Finding, Group
from inspector.ui.compare.findings import rows_of

# The first row is a heading.
_FIRST_FINDING = 1


class ListState:
    def __init__(self) -> None:
        # What was surveyed. None once that has been edited.
        self.source: LiveComparison | None = None
        self.groups: list[Group] = []
        self.rows: list[Group | Finding] = []
        # Indexes of rows: each kind's heading, the first in sight, and the chosen one, which is never a heading.
        self.headings: list[int] = []
        self.top = 0
        self.index = _FIRST_FINDING
        self.occurrence = 0

    def outdate(self) -> None:
        self.source = None

    def take(self, source: LiveComparison, groups: list[Group]) -> None:
        """The place is kept, if the text still has the chosen finding."""
        previous = self.finding if self.rows else None
        self.source = source
        self.groups = groups
        self.rows = rows_of(groups)
        self.headings = [index for index, row in enumerate(self.rows) if isinstance(row, Group)]
        for index, row in enumerate(self.rows):
            if previous and isinstance(row, Finding) and row.data == previous.data:
                self.top = max(self.top + index - self.index, 0)
                self.index = index
                self.occurrence = min(self.occurrence, len(row.starts) - 1)
                return
        self.top = 0
        self.index = _FIRST_FINDING
        self.occurrence = 0

    @property
    def finding(self) -> Finding:
        row = self.rows[self.index]
        assert isinstance(row, Finding)
        return row

    @property
    def group_number(self) -> int:
        return len([heading for heading in self.headings if heading < self.index]) - 1

    def choose(self, index: int) -> None:
        """A heading stands for its first finding."""
        index = min(max(index, 0), len(self.rows) - 1)
        if index in self.headings:
            index += 1
        if index != self.index:
            self.index = index
            self.occurrence = 0

    def move(self, rows: int) -> None:
        index = self.index + rows
        if rows < 0 and index in self.headings:
            index -= 1
        self.choose(index)

    def choose_group(self, number: int) -> None:
        self.top = self.headings[number % len(self.headings)]
        self.choose(self.top)

    def step_occurrence(self, step: int) -> None:
        self.occurrence = (self.occurrence + step) % len(self.finding.starts)

    def scroll_to_chosen(self, room: int) -> None:
        """No further than it takes to show it, and the row above, which may be its heading."""
        latest = min(self.index - 1, len(self.rows) - room)
        self.top = max(min(self.top, latest), self.index - room + 1, 0)
