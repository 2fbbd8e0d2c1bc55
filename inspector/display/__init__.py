"""How tokens and results look. The commands and the app share it."""
