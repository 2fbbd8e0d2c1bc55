"""Whether two sets of ids agree, and if not, why.

It has four uses: `check.check_text`, `check.check_cases`, `corpus.write_cases` and `twins.compare_twins`.
"""
