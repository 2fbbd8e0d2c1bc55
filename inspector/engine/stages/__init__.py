"""What happens to text before the model sees it: added tokens, rewrites and splits."""
