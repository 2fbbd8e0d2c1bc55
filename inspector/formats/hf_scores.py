"""Unigram scores as `tokenizers` reads them from a file, which is not quite as they are written.

Its JSON parser takes a number's digits as a whole number, rounds that to a double, and then divides by a power of ten.
Rounding twice leaves about a quarter of the scores one unit off in their last bit. That decides every tie: T5 cuts
thirteen dashes as --- --- - --- ---, where the scores as written would put the lone dash first.
"""

import sys
from math import isfinite

from msgspec.structs import replace

from inspector.engine.spec import Spec, Unigram
from inspector.formats.common import UNKNOWN_PENALTY


def with_scores_as_parsed(spec: Spec) -> Spec:
    if not isinstance(spec.model, Unigram):
        return spec
    scores = list(map(as_parsed, spec.model.scores))
    model = replace(spec.model, scores=scores, unknown_score=min(scores) - UNKNOWN_PENALTY)
    return replace(spec, model=model)


def as_parsed(score: float) -> float:
    """Both `tokenizers` and Python write the shortest digits that give a double back, so `repr` has the file's."""
    if not isfinite(score):
        return score
    digits, _, exponent = repr(score).partition("e")
    whole, _, fraction = digits.partition(".")
    power = int(exponent or 0) - len(fraction)
    if abs(power) > sys.float_info.max_10_exp:
        return score
    if power < 0:
        return float(whole + fraction) / float(10**-power)
    return float(whole + fraction) * float(10**power)
