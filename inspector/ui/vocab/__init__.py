"""The Vocabulary screen."""
