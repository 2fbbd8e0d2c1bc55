"""The work on a long text that needs NumPy, which a short text must not import."""
