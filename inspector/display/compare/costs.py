"""A count of tokens in words. It never stands without the text that was lost to reach it."""

from collections.abc import Sequence

from inspector.analysis.compare.costs import Cost, fewest_tokens, is_ranked
from inspector.display.faces import Mark
from inspector.display.text import plural


def loss_note(lost: int) -> str:
    return f"{plural(lost, 'byte')} lost"


def cost_text(cost: Cost) -> str:
    """The loss follows a comma, because a narrow title sheds whatever follows a dot."""
    count = plural(cost.tokens, "token")
    if cost.lost:
        return f"{count}, {loss_note(cost.lost)}"
    return count


def brief_cost(cost: Cost) -> str:
    """For a table's cell."""
    if cost.lost:
        return f"{cost.tokens:,} ({loss_note(cost.lost)})"
    return f"{cost.tokens:,}"


def change_text(change: int) -> str:
    """
    >>> [change_text(change) for change in (1200, 0, -3)]
    ['▲1,200', '', '▼3']
    """
    if change == 0:
        return ""
    arrow = "▲" if change > 0 else "▼"
    return f"{arrow}{abs(change):,}"


def limit_note(cost: Cost, limit: int) -> str:
    if cost.tokens > limit:
        return f"{Mark.LIMIT} {cost.tokens - limit:,} over"
    return f"{limit - cost.tokens:,} left"


def summary(cost: Cost, size: int, costs: Sequence[Cost], note: str = "") -> str:
    """A note comes right after the count, where a narrow title still has room for it.

    >>> summary(Cost(8, 0), 20, [Cost(8, 0), Cost(5, 0), Cost(2, 15)])
    '8 tokens · 2.50 bytes each · +3'
    >>> summary(Cost(2, 15), 20, [Cost(8, 0), Cost(2, 15)])
    '2 tokens, 15 bytes lost'
    """
    parts = [cost_text(cost)]
    if note:
        parts.append(note)
    if cost.tokens and size and not cost.lost:
        parts.append(f"{size / cost.tokens:.2f} bytes each")
    if len(costs) > 1 and size and is_ranked(cost, costs):
        excess = cost.tokens - fewest_tokens(costs)
        parts.append(f"+{excess:,}" if excess else "fewest")
    return " · ".join(parts)
