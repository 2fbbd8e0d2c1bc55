"""Whether two sets of ids agree, and if not, why.

The command uses `check.check_paste`, `check.check_cases`, `corpus.write_cases` and `twins.compare_twins`, and the
screen `side_by_side.side_by_side`.
"""
