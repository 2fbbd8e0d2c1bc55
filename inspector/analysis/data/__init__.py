"""Token counts of files and folders."""
