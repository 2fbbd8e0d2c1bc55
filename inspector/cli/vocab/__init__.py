"""The commands about a vocabulary's slots."""
