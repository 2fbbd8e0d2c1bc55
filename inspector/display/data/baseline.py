"""Translations beside their baseline: the words and figures that the table and Markdown share."""

from collections.abc import Callable

from inspector.analysis.compare.costs import is_ranked, ratio_to_fewest
from inspector.analysis.data.baseline import multiples, standing_of
from inspector.analysis.data.tallies import Counts, Tally
from inspector.display.text import plural


def multiple_texts(tally: Tally, baseline: Tally) -> list[str]:
    """For each column. Where text is lost, its share stands in the multiple's place."""
    texts = []
    for cost, multiple in zip(tally.costs, multiples(tally, baseline)):
        if cost.lost:
            texts.append(f"{_percentage(cost.lost / max(tally.bytes, 1))} lost")
        elif multiple is None:
            texts.append("–")
        else:
            texts.append(f"{multiple:.2f}×")
    return texts


def _percentage(share: float) -> str:
    """
    >>> [_percentage(share) for share in (0.001, 0.5)]
    ['<1%', '50%']
    """
    text = f"{share:.0%}"
    return "<1%" if text == "0%" else text


def best_first(counts: Counts) -> list[int]:
    """The columns, with those that lose text last."""
    costs = counts.total.costs
    return sorted(range(len(costs)), key=lambda column: (costs[column].lost, costs[column].tokens))


def ratio_text(column: int, total: Tally) -> str:
    ratio = ratio_to_fewest(total.costs[column], total.costs)
    return "–" if ratio is None else f"{ratio:.2f}×"


def verdict(counts: Counts, shown: Callable[[str], str]) -> str:
    """Which family to choose. `shown` escapes a name."""
    order = best_first(counts)
    best = order[0]
    costs = counts.total.costs
    name = shown(counts.columns[best])
    if costs[best].lost:
        return f"Every family loses text; {name} loses the least."
    claim = "ties for" if costs.count(costs[best]) > 1 else "needs"
    sentence = f"{name} {claim} the fewest tokens in all"
    if not all(is_ranked(cost, costs) for cost in costs):
        sentence += " without losing text"
    wins = {column: standing_of(column, counts).wins for column in order}
    most_often = max(order, key=wins.__getitem__)
    share = f"{wins[most_often]:,} of {plural(len(counts.counted), 'file')}"
    if most_often == best:
        return f"{sentence}, and is the best for {share}."
    return f"{sentence}; {shown(counts.columns[most_often])} is the best for {share}."
