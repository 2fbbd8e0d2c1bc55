"""A long text's summary. A survey keeps each finding's text and tokens; this keeps a fingerprint and a few numbers.

Ten megabytes can hold a million different findings. Each takes about a kilobyte in a survey, and 29 bytes here.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from inspector.analysis.compare.disputes import DisputeBatch, Disputes
from inspector.analysis.compare.encoded import EncodedFamily, EncodedText
from inspector.analysis.compare.kinds import KINDS_BY_WEIGHT, Kind
from inspector.analysis.compare.summary import MAIN_DIFFERENCES, TOKENS_OF_A_MAIN_DIFFERENCE, Cut, Difference, Summary

# The place, the cost and the level are those of the first occurrence.
_FINDING = np.dtype(
    [("print", "u8"), ("start", "i8"), ("size", "u4"), ("times", "u4"), ("cost", "u4"), ("level", "u1")]
)
# Findings are shelved by fingerprint, so that sorting one shelf takes little memory.
_SHELVES = 16
# From SplitMix64.
_SCRAMBLES = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))
_BITS_OF_AN_ID = 32

Findings = NDArray[np.void]
Numbers = NDArray[np.int64]
Prints = NDArray[np.uint64]


def summarise_long(text: EncodedText) -> Summary:
    occurrences = np.zeros(len(KINDS_BY_WEIGHT), np.int64)
    total_costs = np.zeros(len(KINDS_BY_WEIGHT), np.int64)
    # Enough of each kind to hold the main differences, and the first of every kind.
    leaders = []
    for findings in _shelved(_occurrences(text, batch) for batch in Disputes(text).batches()):
        for level in range(len(KINDS_BY_WEIGHT)):
            of_kind = findings.compress(findings["level"] == level)
            occurrences[level] += int(of_kind["times"].sum())
            total_costs[level] += _total_costs(of_kind).sum()
            leaders.append(_ranked(of_kind)[:MAIN_DIFFERENCES].copy())
    ranked = _ranked(np.concatenate(leaders))
    levels = list(dict.fromkeys(ranked["level"].tolist()))
    levels.sort(key=lambda level: (-total_costs[level], -occurrences[level]))
    kinds: dict[Kind, int] = {KINDS_BY_WEIGHT[level]: int(occurrences[level]) for level in levels}
    differences = [_difference(text, finding) for finding in ranked[:MAIN_DIFFERENCES]]
    names = [tokenizer.name for tokenizer in text.tokenizers]
    return Summary(len(text.data), names, text.costs, kinds, differences)


def _total_costs(findings: Findings) -> Numbers:
    total_costs: Numbers = findings["cost"].astype(np.int64) * findings["times"]
    return total_costs


def _ranked(findings: Findings) -> Findings:
    """The costliest first, then the more frequent, then the earlier."""
    order = np.lexsort([findings["start"], -findings["times"].astype(np.int64), -_total_costs(findings)])
    ranked: Findings = findings[order]
    return ranked


def _shelved(batches: Iterable[Findings]) -> Iterator[Findings]:
    """Every different finding once."""
    shelves = [[np.empty(0, _FINDING)] for _ in range(_SHELVES)]
    for batch in batches:
        findings = _merged(batch)
        numbers = findings["print"] % _SHELVES
        for number, shelf in enumerate(shelves):
            shelf.append(findings.compress(numbers == number))
            # Merging only when a shelf has doubled keeps the work near-linear.
            if sum(map(len, shelf)) > 2 * len(shelf[0]):
                shelf[:] = [_merged(np.concatenate(shelf))]
    for shelf in shelves:
        yield _merged(np.concatenate(shelf))


def _merged(findings: Findings) -> Findings:
    _, firsts, places = np.unique(findings["print"], return_index=True, return_inverse=True)
    merged: Findings = findings[firsts]
    merged["times"] = np.bincount(places, findings["times"])
    return merged


def _occurrences(text: EncodedText, batch: DisputeBatch) -> Findings:
    starts = np.array(batch.starts)
    ends = np.array(batch.ends)
    hashes = [hash(text.data[start:end]) for start, end in zip(batch.starts, batch.ends)]
    prints = np.array(hashes, np.int64).view(np.uint64)
    counts = []
    for family in text.families:
        own_counts, own_prints = _own_tokens(family, starts, ends)
        counts.append(own_counts)
        prints = _scrambled(prints) + own_prints
    findings = np.empty(len(starts), _FINDING)
    findings["print"] = prints
    findings["start"] = starts
    findings["size"] = ends - starts
    findings["times"] = 1
    findings["cost"] = np.ptp(counts, axis=0)
    findings["level"] = list(map(KINDS_BY_WEIGHT.index, batch.kinds))
    return findings


def _own_tokens(family: EncodedFamily, starts: Numbers, ends: Numbers) -> tuple[Numbers, Prints]:
    """For each span, the number of a family's tokens, and a fingerprint of their ids. BOS is no part of either."""
    counts = np.zeros(len(starts), np.int64)
    prints = np.zeros(len(starts), np.uint64)
    if starts[0] == 0:
        counts[0] = -_opening_count(family)
    for base, tokens in family.paged_tokens(int(starts[0]), int(ends[-1])):
        token_starts = base + np.array(tokens.starts, np.int64)
        owners = np.searchsorted(starts, token_starts, "right") - 1
        inside = (owners >= 0) & (token_starts < ends[owners])
        owners = owners[inside]
        places = counts[owners] + np.arange(len(owners)) - np.searchsorted(owners, owners)
        placed_ids = (places + 1) << _BITS_OF_AN_ID | np.array(tokens.ids, np.int64)[inside]
        counted = places >= 0
        np.add.at(prints, owners[counted], _scrambled(placed_ids[counted].view(np.uint64)))
        np.add.at(counts, owners, 1)
    return counts, prints


def _opening_count(family: EncodedFamily) -> int:
    opening = list(family.tokenizer.spec.prefix_ids)
    tokens = family.first_tokens(0, 1, len(opening))
    if [token.id for token in tokens if token.end == 0] == opening:
        return len(opening)
    return 0


def _scrambled(values: Prints) -> Prints:
    for shift, factor in _SCRAMBLES:
        values = (values ^ values >> np.uint64(shift)) * np.uint64(factor)
    return values


def _difference(text: EncodedText, finding: np.void) -> Difference:
    start = int(finding["start"])
    end = start + int(finding["size"])
    cuts = []
    for family in text.families:
        counts, _ = _own_tokens(family, np.array([start]), np.array([end]))
        skipped = _opening_count(family) if start == 0 else 0
        tokens = family.first_tokens(start, end, skipped + TOKENS_OF_A_MAIN_DIFFERENCE)[skipped:]
        cuts.append(Cut([token.bytes for token in tokens], int(counts[0]) - len(tokens)))
    return Difference(int(finding["times"]), cuts)
