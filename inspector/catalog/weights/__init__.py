"""From anything that --weights takes to a model's embedding tensors, and to the tokenizer that came with them."""
