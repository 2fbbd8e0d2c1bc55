"""The commands that work through files and folders."""
