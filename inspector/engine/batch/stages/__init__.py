"""The batch form of each stage."""
