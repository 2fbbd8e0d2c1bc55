"""A model folder: which file holds its tokenizer, and what transformers makes of the files beside that one."""
