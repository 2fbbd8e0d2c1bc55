"""A text's tokens, or a selection's, in the forms that go on the clipboard."""

import json

from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.selection import Selected, comparison_of, touched_ids
from inspector.analysis.compare.summary import Summary, summarise
from inspector.display.compare.markdown import as_compact_markdown, as_markdown, summary_as_markdown

# Beyond this, a table cell with all of a family's tokens is of no use to a reader.
_MOST_TOKENS_IN_A_ROW = 150


def ids_to_copy(lineup: Lineup, selected: Selected) -> str:
    """Of a lineup of one family."""
    return json.dumps(touched_ids(lineup, selected))


def tokens_to_copy(lineup: Lineup, selected: Selected) -> str:
    """Of a lineup of one family."""
    (tokenizer,) = lineup.tokenizers
    tokens = map(tokenizer.vocabulary.bytes_of, touched_ids(lineup, selected))
    texts = [token.decode(errors="backslashreplace") for token in tokens]
    return json.dumps(texts, ensure_ascii=False)


def summary_of(lineup: Lineup, selected: Selected) -> Summary:
    return summarise(comparison_of(lineup, selected))


def summary_to_copy(lineup: Lineup, selected: Selected) -> str:
    return summary_as_markdown(summary_of(lineup, selected))


def markdown_to_copy(lineup: Lineup, selected: Selected) -> str:
    comparison = comparison_of(lineup, selected)
    if max(map(len, comparison.tokens)) > _MOST_TOKENS_IN_A_ROW:
        return as_compact_markdown(comparison)
    return as_markdown(comparison)
