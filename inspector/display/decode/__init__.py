"""Pasted ids as text, and as tokens with their ids and labels under them."""
