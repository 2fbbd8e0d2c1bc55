"""How the counts of files, folders and data sets look."""
