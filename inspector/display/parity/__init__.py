"""Where two sets of ids part, and why."""
