"""Downloading today's main models, as one action."""
