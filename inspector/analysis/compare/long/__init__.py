"""A long text's comparison, with NumPy and a page at a time. The plain modules beside this package define it."""
