"""The commands that teach."""
