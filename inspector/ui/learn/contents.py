"""The list of lessons, with how each guess went."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.message import Message

from inspector.analysis.learn.lessons import Lesson
from inspector.display.escape import one_line
from inspector.display.palette import Palette
from inspector.ui.widgets.lines import Line, Lines, title_line


def sign_of(is_right: bool | None) -> str:
    if is_right is None:
        return ""
    return "✓" if is_right else "✗"


class Contents(Lines):
    @dataclass
    class Chosen(Message):
        number: int

    # For each line, its lesson. None for a heading.
    _numbers: Sequence[int | None] = ()

    def update(self, lessons: Sequence[Lesson], current: int, results: Mapping[int, bool], palette: Palette) -> None:
        lines: list[Line] = []
        numbers: list[int | None] = []
        for number, lesson in enumerate(lessons):
            if number == 0 or lesson.further != lessons[number - 1].further:
                title = "Further lessons" if lesson.further else "The tour"
                lines.append(title_line(title, "", self.size.width, palette, is_active=False))
                numbers.append(None)
            lines.append(_line(number, lesson, results.get(number), palette, is_current=number == current))
            numbers.append(number)
        # It scrolls only as far as it must to show the current lesson.
        first = max(numbers.index(current) + 1 - self.size.height, 0)
        self._numbers = numbers[first:]
        self.show(lines[first:])

    def on_click(self, event: events.Click) -> None:
        if event.y < len(self._numbers) and (number := self._numbers[event.y]) is not None:
            self.post_message(self.Chosen(number))


def _line(number: int, lesson: Lesson, is_right: bool | None, palette: Palette, *, is_current: bool) -> Line:
    pointer = "▶" if is_current else " "
    colour = palette.accent if is_current else palette.muted
    return [
        Segment(f"{pointer}{number + 1:>3}  {one_line(lesson.title)} ", palette.on_base(colour, bold=is_current)),
        Segment(sign_of(is_right), palette.on_base(palette.good if is_right else palette.bad)),
    ]
