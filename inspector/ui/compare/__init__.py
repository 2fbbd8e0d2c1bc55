"""The main screen: an editor, and each family's tokens beside it."""
