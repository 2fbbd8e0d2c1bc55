"""Lines as HTML. Tokens change colour thousands of times on a page, so a change is kept to a few bytes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

import regex
from rich.segment import Segment

from inspector.display.export.css import FONTS, ON_GRID, SEGMENTS_CACHED, Css, as_markup, css_of
from inspector.display.export.spool import head_then_body
from inspector.display.palette import Palette

_ALL_ON_GRID = regex.compile(f"{ON_GRID}*")
# The commonest looks each take one of these tags, which is a third as long as a span with a class.
_SHORT_TAGS = "abiu"
# Which those are is judged from the first lines.
_LINES_SAMPLED = 2000


class _HtmlLook(NamedTuple):
    css: Css
    # Text from a font with other widths is held to its columns.
    columns: int | None = None

    def rules(self) -> str:
        rules = [f"color:{self.css.pen.colour}", f"background:{self.css.background}"]
        if self.css.pen.bold:
            rules.append("font-weight:bold")
        if self.css.pen.italic:
            rules.append("font-style:italic")
        if self.css.underlined:
            rules.append("text-decoration:underline")
        if self.columns is not None:
            rules.append(f"display:inline-block;width:{self.columns}ch")
        return ";".join(rules)


class _Tags(NamedTuple):
    opening: str
    closing: str


_NO_TAGS = _Tags("", "")


class _Document:
    """It writes lines, and gathers the style sheet that they need."""

    def __init__(self, palette: Palette, sample: Iterable[Sequence[Segment]]) -> None:
        self._palette = palette
        self._plain = _HtmlLook(css_of(None, palette))
        self._sheet = [
            f"body{{{self._plain.rules()};margin:2em}}",
            f"pre{{font:18px/1.35 {FONTS};font-variant-ligatures:none}}",
            "pre *{font:inherit;text-decoration:none}",
        ]
        self._tags = {self._plain: _NO_TAGS}
        for look, _ in Counter(map(self._look_of, chain.from_iterable(sample))).most_common():
            self._tags_of(look)

    def head(self) -> Iterator[str]:
        style = "\n".join(self._sheet)
        yield f'<!DOCTYPE html>\n<html><head><meta charset="utf-8"><title>tokview</title>\n<style>\n{style}\n</style>'
        yield "</head><body><pre>"

    def body(self, lines: Iterable[Sequence[Segment]]) -> Iterator[str]:
        marked_up = lru_cache(SEGMENTS_CACHED)(self._marked_up)
        for number, line in enumerate(lines):
            parts = ["\n"] if number else []
            current = _NO_TAGS
            for markup, tags in map(marked_up, line):
                if tags is not current:
                    parts += current.closing, tags.opening
                    current = tags
                parts.append(markup)
            yield "".join(parts) + current.closing
        yield "</pre>\n</body></html>\n"

    def _marked_up(self, segment: Segment) -> tuple[str, _Tags]:
        """With the tags that it may share with its neighbours. Text that is held to its columns shares none."""
        look = self._look_of(segment)
        tags = self._tags_of(look)
        if look.columns is None:
            return as_markup(segment.text), tags
        return tags.opening + as_markup(segment.text) + tags.closing, _NO_TAGS

    def _look_of(self, segment: Segment) -> _HtmlLook:
        css = css_of(segment.style, self._palette)
        if not _ALL_ON_GRID.fullmatch(segment.text):
            return _HtmlLook(css, segment.cell_length)
        if not segment.text.strip() and css.background == self._palette.background and not css.underlined:
            return self._plain
        return _HtmlLook(css)

    def _tags_of(self, look: _HtmlLook) -> _Tags:
        if look in self._tags:
            return self._tags[look]
        number = len(self._tags) - 1
        if number < len(_SHORT_TAGS):
            tag = _SHORT_TAGS[number]
            self._sheet.append(f"pre {tag}{{{look.rules()}}}")
            self._tags[look] = _Tags(f"<{tag}>", f"</{tag}>")
        else:
            self._sheet.append(f".c{number}{{{look.rules()}}}")
            self._tags[look] = _Tags(f"<span class=c{number}>", "</span>")
        return self._tags[look]


def as_html(lines: Sequence[Sequence[Segment]], palette: Palette) -> str:
    return "".join(html_pieces(lines, palette))


def html_pieces(lines: Iterable[Sequence[Segment]], palette: Palette) -> Iterator[str]:
    rest = iter(lines)
    sample = list(islice(rest, _LINES_SAMPLED))
    document = _Document(palette, sample)
    return head_then_body(document.head, document.body(chain(sample, rest)))
