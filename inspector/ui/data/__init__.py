"""The Data screen: a row for each file or record, and a column for each family."""
