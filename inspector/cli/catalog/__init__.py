"""The commands that list, fetch and pack tokenizers."""
