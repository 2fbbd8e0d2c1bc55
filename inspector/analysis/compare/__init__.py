"""One text in several families: what it costs, where they disagree, and how each behaves."""
