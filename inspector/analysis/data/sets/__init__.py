"""A data set's rows: how long each is in every family, and what is wrong with it."""
