"""What a chat prompt really becomes."""
