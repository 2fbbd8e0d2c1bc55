"""Teaching: the lessons, training a BPE, and the vocabulary-size dial."""
