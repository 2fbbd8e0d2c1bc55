"""Lines as HTML. Tokens change colour thousands of times on a page, so a change is kept to a few bytes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import regex
from rich.segment import Segment

from inspector.display.export.css import FONTS, ON_GRID, Css, as_markup, css_of
from inspector.display.palette import Palette

_ALL_ON_GRID = regex.compile(f"{ON_GRID}*")
# The commonest looks each take one of these tags, which is a third as long as a span with a class.
_SHORT_TAGS = "abiu"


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


class _HtmlRun(NamedTuple):
    text: str
    look: _HtmlLook


def _html_runs(line: Sequence[Segment], plain: _HtmlLook, palette: Palette) -> list[_HtmlRun]:
    runs: list[_HtmlRun] = []
    for segment in line:
        css = css_of(segment.style, palette)
        look = _HtmlLook(css)
        if not _ALL_ON_GRID.fullmatch(segment.text):
            look = _HtmlLook(css, segment.cell_length)
        elif not segment.text.strip() and css.background == palette.background and not css.underlined:
            look = plain
        if runs and runs[-1].look == look and look.columns is None:
            runs[-1] = _HtmlRun(runs[-1].text + segment.text, look)
        else:
            runs.append(_HtmlRun(segment.text, look))
    return runs


def as_html(lines: Sequence[Sequence[Segment]], palette: Palette) -> str:
    return "".join(html_pieces(lines, palette))


def html_pieces(lines: Iterable[Sequence[Segment]], palette: Palette) -> Iterator[str]:
    """It reads the lines twice: for the style sheet, and then for the text."""
    plain = _HtmlLook(css_of(None, palette))
    every_run = chain.from_iterable(_html_runs(line, plain, palette) for line in lines)
    uses = Counter(run.look for run in every_run if run.look != plain)
    sheet = [
        f"body{{{plain.rules()};margin:2em}}",
        f"pre{{font:18px/1.35 {FONTS};font-variant-ligatures:none}}",
        "pre *{font:inherit;text-decoration:none}",
    ]
    templates = {plain: "{}"}
    for number, (look, _) in enumerate(uses.most_common()):
        if number < len(_SHORT_TAGS):
            tag = _SHORT_TAGS[number]
            sheet.append(f"pre {tag}{{{look.rules()}}}")
            templates[look] = f"<{tag}>{{}}</{tag}>"
        else:
            sheet.append(f".c{number}{{{look.rules()}}}")
            templates[look] = f"<span class=c{number}>{{}}</span>"
    style = "\n".join(sheet)
    yield f'<!DOCTYPE html>\n<html><head><meta charset="utf-8"><title>tokview</title>\n<style>\n{style}\n</style>'
    yield "</head><body><pre>"
    for number, line in enumerate(lines):
        if number:
            yield "\n"
        yield "".join(templates[run.look].format(as_markup(run.text)) for run in _html_runs(line, plain, palette))
    yield "</pre>\n</body></html>\n"
