"""How the teaching screens draw."""
