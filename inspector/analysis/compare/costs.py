"""What a text costs in a family, and how families rank by it."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import count_tokens


class Cost(NamedTuple):
    tokens: int
    # The bytes, whitespace aside, that are dropped or become the unknown token.
    lost: int

    def plus(self, other: "Cost") -> "Cost":
        return Cost(self.tokens + other.tokens, self.lost + other.lost)

    def minus(self, other: "Cost") -> "Cost":
        return Cost(self.tokens - other.tokens, self.lost - other.lost)


def cost_of(tokenizer: Tokenizer, data: bytes, records: bytes) -> Cost:
    return Cost(count_tokens(records), tokenizer.loss.measure(data, records))


def is_ranked(cost: Cost, costs: Sequence[Cost]) -> bool:
    """Losing text makes a count small, so a family is not ranked beside one that loses less."""
    return cost.lost == min(other.lost for other in costs)


def fewest_tokens(costs: Sequence[Cost]) -> int:
    return min(cost.tokens for cost in costs if is_ranked(cost, costs))


def ratio_to_best(cost: Cost, costs: Sequence[Cost]) -> float | None:
    """For JSON. Among the families that lose nothing, or among all if there is no such family."""
    lossless = [other for other in costs if not other.lost]
    compared = lossless or costs
    if cost not in compared:
        return None
    return _ratio(cost, min(other.tokens for other in compared))


def ratio_to_fewest(cost: Cost, costs: Sequence[Cost]) -> float | None:
    """For people. Among the families that are ranked."""
    if not is_ranked(cost, costs):
        return None
    return _ratio(cost, fewest_tokens(costs))


def _ratio(cost: Cost, best: int) -> float:
    return round(max(cost.tokens, 1) / max(best, 1), 3)
