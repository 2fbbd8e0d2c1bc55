"""The commands that set families side by side."""
