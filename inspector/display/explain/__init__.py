"""How a trace looks."""
