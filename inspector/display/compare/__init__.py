"""How a comparison of families looks."""
