"""A comparison as Markdown. The user's text is only ever inside code, from which it cannot break out."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.encoded import EncodedFamily, EncodedText
from inspector.analysis.compare.summary import Difference, Summary, summarise
from inspector.display.compare.costs import brief_cost, loss_note
from inspector.display.compare.for_scripts import listed, separated
from inspector.display.compare.summary import headline, kinds_line, left_out_note, shown_tokens, standing
from inspector.display.escape import label, one_line
from inspector.display.faces import Mark
from inspector.engine.tokens import kept_ids

_SHORTEST_FENCE = 3
_SAME_AS_LEFT = "="
_OPEN = "⟦"
_CLOSE = "⟧"
_OWN_SIGNS = re.compile(f"[{Mark.BAR}{_OPEN}{_CLOSE}]")


def _longest_run_of_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _code(text: str) -> str:
    """A Markdown code span that no text can break out of, even inside a table."""
    fence = "`" * (_longest_run_of_backticks(text) + 1)
    # In a table a pipe is escaped even in code, and a backslash before it would undo that.
    text = text.replace("\\|", "\\‹7c›").replace("|", "\\|")
    if text.startswith("`") or text.endswith("`"):
        text = f" {text} "
    return fence + text + fence


def as_markdown(comparison: Comparison) -> str:
    return "".join(markdown_pieces(EncodedText.of(comparison)))


def markdown_pieces(text: EncodedText) -> Iterator[str]:
    """Every token and id of every family."""
    yield "| family | count | tokens | ids |\n|---|--:|---|---|\n"
    for index in range(len(text.tokenizers)):
        yield from _family_row(text.family(index))


def _family_row(family: EncodedFamily) -> Iterator[str]:
    @cache
    def shown(id: int) -> str:
        return _code(label(family.tokenizer.vocabulary.bytes_of(id)))

    def pages_of_ids() -> Iterator[list[int]]:
        return (kept_ids(page.records) for page in family.pages())

    count = str(family.cost.tokens)
    if family.cost.lost:
        count += f" ({loss_note(family.cost.lost)})"
    yield f"| {_code(one_line(family.tokenizer.name))} | {count} | "
    yield from separated((" ".join(map(shown, ids)) for ids in pages_of_ids()), " ")
    yield " | "
    yield from separated((listed(ids).replace(",", ", ") for ids in pages_of_ids()), ", ")
    yield " |\n"


def summary_as_markdown(summary: Summary) -> str:
    return _paragraphs(*_counts(summary), *_differences(summary))


def as_compact_markdown(comparison: Comparison) -> str:
    """For a long text, on most of which the families agree: the text once, and each different disagreement once."""
    summary = summarise(comparison, is_brief=False)
    text = "".join(_cut_text(comparison))
    fence = "`" * max(_longest_run_of_backticks(text) + 1, _SHORTEST_FENCE)
    key = f"{Mark.BAR} is a cut that every family makes, and {_OPEN}…{_CLOSE} a disagreement. Ids are left out."
    return _paragraphs(*_counts(summary), key, f"{fence}text\n{text}\n{fence}", *_differences(summary))


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _row(cells: Sequence[str]) -> str:
    return f"|{'|'.join(cells)}|"


def _counts(summary: Summary) -> list[str]:
    rows = ["|family|tokens||", "|-|-:|-|"]
    for name, cost in zip(summary.names, summary.costs):
        rows.append(_row([_code(one_line(name)), brief_cost(cost), standing(cost, summary)]))
    return [f"**{headline(summary)}**", "\n".join(rows)]


def _differences(summary: Summary) -> list[str]:
    if not summary.differences:
        return []
    names = [_code(one_line(name)) for name in summary.names]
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
            cells.append(_code(Mark.BAR.join(map(_label, shown_tokens(cut)))))
        previous = cut
    return _row(cells)


def _label(data: bytes) -> str:
    """The signs that mark cuts here are spelt out where the text itself has them."""
    return _OWN_SIGNS.sub(lambda found: f"‹U+{ord(found[0]):04X}›", label(data))


def _cut_text(comparison: Comparison) -> Iterator[str]:
    disputed = set(comparison.disagreements)
    needs_bar = False
    for start, end in pairwise(comparison.shared_boundaries):
        stretch = comparison.data[start:end]
        shown = "\n".join(map(_label, re.split(b"(?<=\n)", stretch)))
        if (start, end) in disputed:
            yield _OPEN + shown.removesuffix("\n") + _CLOSE
            yield "\n" if shown.endswith("\n") else ""
            needs_bar = False
            continue
        if needs_bar:
            yield Mark.BAR
        yield shown
        needs_bar = not shown.endswith("\n")
