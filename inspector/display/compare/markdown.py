"""A comparison as Markdown. The user's text is only ever inside code, from which it cannot break out."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.disputes import Disputes
from inspector.analysis.compare.encoded import EncodedFamily, EncodedText
from inspector.analysis.compare.summary import Difference, Summary, summarise_encoded
from inspector.display.compare.costs import brief_cost, loss_note
from inspector.display.compare.summary import headline, kinds_line, left_out_note, shown_tokens, standing
from inspector.display.escape import label, one_line
from inspector.display.faces import Mark
from inspector.engine.tokens import kept_ids

# Beyond this, a table cell with all of a family's tokens is of no use to a reader.
_MOST_TOKENS_IN_A_ROW = 150
_LABELS_CACHED = 1 << 13
# One line can be megabytes long. A part goes on to the end of a character.
_PART_OF_A_LINE = re.compile(rb"[^\n]{1,256}[\x80-\xbf]*\n?|\n")
_SHORTEST_FENCE = 3
_SAME_AS_LEFT = "="
_OPEN = "⟦"
_CLOSE = "⟧"
_OWN_SIGNS = re.compile(f"[{Mark.BAR}{_OPEN}{_CLOSE}]")


def _longest_run_of_backticks(data: bytes) -> int:
    return max((len(run[0]) for run in re.finditer(b"`+", data)), default=0)


def code_span(text: str) -> str:
    """A Markdown code span that no text can break out of, even inside a table."""
    fence = "`" * (_longest_run_of_backticks(text.encode()) + 1)
    # In a table a pipe is escaped even in code, and a backslash before it would undo that.
    text = text.replace("\\|", "\\‹7c›").replace("|", "\\|")
    if text.startswith("`") or text.endswith("`"):
        text = f" {text} "
    return fence + text + fence


def as_markdown(comparison: Comparison) -> str:
    return "".join(markdown_pieces(EncodedText.of(comparison)))


def markdown_pieces(text: EncodedText) -> Iterator[str]:
    """What the app copies and `encode` writes."""
    if max(cost.tokens for cost in text.costs) > _MOST_TOKENS_IN_A_ROW:
        yield from _text_and_differences(text)
        return
    yield "| family | count | tokens | ids |\n|---|--:|---|---|\n"
    yield from map(_family_row, text.families)


def _family_row(family: EncodedFamily) -> str:
    """Every token and id."""
    ids = kept_ids(family.records())
    tokens = [code_span(label(family.tokenizer.vocabulary.bytes_of(id))) for id in ids]
    count = str(family.cost.tokens)
    if family.cost.lost:
        count += f" ({loss_note(family.cost.lost)})"
    cells = [code_span(one_line(family.tokenizer.name)), count, " ".join(tokens), ", ".join(map(str, ids))]
    return f"| {' | '.join(cells)} |\n"


def summary_as_markdown(summary: Summary) -> str:
    return _paragraphs(*_counts(summary), *_differences(summary))


def _text_and_differences(text: EncodedText) -> Iterator[str]:
    """The families agree on most of a text, so this has the text once, and each different disagreement once."""
    summary = summarise_encoded(text, is_brief=False)
    fence = "`" * max(_longest_run_of_backticks(text.data) + 1, _SHORTEST_FENCE)
    key = f"{Mark.BAR} is a cut that every family makes, and {_OPEN}…{_CLOSE} a disagreement. Ids are left out."
    yield _paragraphs(*_counts(summary), key, f"{fence}text")
    yield from _cut_text(text)
    yield "\n" + _paragraphs(fence, *_differences(summary))


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _row(cells: Sequence[str]) -> str:
    return f"|{'|'.join(cells)}|"


def _counts(summary: Summary) -> list[str]:
    rows = ["|family|tokens||", "|-|-:|-|"]
    for name, cost in zip(summary.names, summary.costs):
        rows.append(_row([code_span(one_line(name)), brief_cost(cost), standing(cost, summary)]))
    return [f"**{headline(summary)}**", "\n".join(rows)]


def _differences(summary: Summary) -> list[str]:
    if not summary.differences:
        return []
    names = [code_span(one_line(name)) for name in summary.names]
    rows = [_row(["times", *names]), _row(["-:", *"-" * len(names)])]
    rows += map(_difference_row, summary.differences)
    key = f"The costliest come first, and {_SAME_AS_LEFT} is the same cut as on its left. {left_out_note(summary)}"
    return [kinds_line(summary), "\n".join(rows), key.strip()]


def _difference_row(difference: Difference) -> str:
    cells = [f"{difference.times:,}"]
    previous = None
    for cut in difference.cuts:
        if cut == previous:
            cells.append(_SAME_AS_LEFT)
        else:
            cells.append(code_span(Mark.BAR.join(map(_label, shown_tokens(cut)))))
        previous = cut
    return _row(cells)


def _label(data: bytes) -> str:
    """The signs that mark cuts here are spelt out where the text itself has them."""
    return _OWN_SIGNS.sub(lambda found: f"‹U+{ord(found[0]):04X}›", label(data))


def _cut_text(text: EncodedText) -> Iterator[str]:
    cached_label = lru_cache(_LABELS_CACHED)(_label)
    start = 0
    needs_bar = False
    for end, is_disputed in Disputes(text).stretches():
        if is_disputed:
            yield _OPEN
        elif needs_bar:
            yield Mark.BAR
        ends_line = False
        for part in _PART_OF_A_LINE.finditer(text.data, start, end):
            if ends_line:
                yield "\n"
            yield cached_label(part[0])
            ends_line = part[0].endswith(b"\n")
        if is_disputed:
            yield _CLOSE
        if ends_line:
            yield "\n"
        needs_bar = not is_disputed and not ends_line
        start = end
