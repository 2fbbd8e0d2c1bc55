"""A text's tokens in the forms that go on the clipboard."""

import json

from inspector.analysis.compare.comparison import Comparison, compare
from inspector.analysis.compare.lineup import Lineup
from inspector.display.compare.comparison import as_markdown


def _compared(lineup: Lineup, text: str) -> Comparison:
    return compare(lineup.tokenizers, text, lineup.specials, lineup.add_special)


def ids_to_copy(lineup: Lineup, text: str) -> str:
    """Of a lineup of one family."""
    (tokens,) = _compared(lineup, text).tokens
    return json.dumps(list(tokens.ids))


def tokens_to_copy(lineup: Lineup, text: str) -> str:
    """Of a lineup of one family."""
    (tokens,) = _compared(lineup, text).tokens
    texts = [token.bytes.decode(errors="backslashreplace") for token in tokens]
    return json.dumps(texts, ensure_ascii=False)


def markdown_to_copy(lineup: Lineup, text: str) -> str:
    return as_markdown(_compared(lineup, text))
