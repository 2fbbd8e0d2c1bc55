"""Whether two sets of ids agree, and if not, why."""
