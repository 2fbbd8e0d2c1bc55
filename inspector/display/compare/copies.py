"""A text's tokens, or a selection's, in the forms that go on the clipboard."""

import json

from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.selection import Selected, comparison_of, touched_ids
from inspector.analysis.compare.summary import Summary, summarise
from inspector.display.compare.markdown import as_markdown, summary_as_markdown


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
    return as_markdown(comparison_of(lineup, selected))
