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


def cost_of(tokenizer: Tokenizer, data: bytes, records: bytes) -> Cost:
    return Cost(count_tokens(records), tokenizer.loss.measure(data, records))


def is_ranked(cost: Cost, rivals: Sequence[Cost]) -> bool:
    """Losing text makes a count small, so a family that does is not ranked beside one that does not."""
    return not cost.lost or all(rival.lost for rival in rivals)


def fewest_tokens(costs: Sequence[Cost]) -> int:
    return min(cost.tokens for cost in costs if is_ranked(cost, costs))


def ratio_to_best(cost: Cost, rivals: Sequence[Cost]) -> float | None:
    if not is_ranked(cost, rivals):
        return None
    return round(max(cost.tokens, 1) / max(fewest_tokens(rivals), 1), 3)
