"""The Data screen's rows sort and filter as plain lists would."""

from hypothesis import given
from hypothesis import strategies as st

from inspector.analysis.data.ledger import FIRST_FAMILY, Ledger, Order, PackedRows
from inspector.analysis.data.sets.results import Flaw, Measure, RowResult

COUNTS = st.sampled_from([None, 1, 2, 3, 8, 10**9])
KINDS = st.sets(st.sampled_from(["too long", "empty reply"]))


def row_of(number, counts, kinds):
    measures = [[Measure(count, None, 0)] if count else [] for count in counts]
    return RowResult(number, None, measures, [Flaw(kind, "why", 0) for kind in kinds], [], f"row {number}")


@given(st.lists(st.tuples(st.tuples(COUNTS, COUNTS), KINDS), max_size=150), st.integers(1, 100), st.booleans())
def test_sorting_and_filtering(drawn, batch_size, is_descending):
    rows = [row_of(number, *each) for number, each in enumerate(drawn, 1)]
    ledger = Ledger(2)
    for start in range(0, len(rows), batch_size):
        ledger.add(PackedRows.of(rows[start : start + batch_size], 2))
    sign = -1 if is_descending else 1

    def listed(order, kinds=()):
        return [ledger[index] for index in ledger.indexes(order, kinds).tolist()]

    def by_count(row):
        measure = row.longest(0)
        return sign * measure.tokens if measure else float("inf")

    assert listed(Order(FIRST_FAMILY, is_descending)) == sorted(rows, key=by_count)
    too_long = [row for row in rows if Flaw("too long", "why", 0) in row.problems]
    assert listed(Order(), ["too long"]) == too_long


def test_two_families_differ_most_by_ratio_whichever_is_the_costlier():
    counts = [(10, 10), (1000, 1500), (None, 5), (9, 3), (4, 8)]
    ledger = Ledger(2)
    ledger.add(PackedRows.of([row_of(number, each, ()) for number, each in enumerate(counts)], 2))
    assert ledger.indexes(Order(FIRST_FAMILY, True, FIRST_FAMILY + 1)).tolist() == [3, 4, 1, 0, 2]
