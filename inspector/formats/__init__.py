"""File to `Spec`: one module a format."""
