"""Which tokens a model hardly learned, from its embeddings.

The method is Land and Bartolo's, in "Fishing for Magikarp". `scoring` works the scores out, and needs NumPy.
What is here, to load and read them, does not.
"""

from inspector.analysis.vocab.training.scores import THRESHOLD, NoSoundReference, Reference, RowMeasure, TrainingScores
from inspector.analysis.vocab.training.store import forget_scores, remember_scores, stored_scores

__all__ = [
    "THRESHOLD",
    "NoSoundReference",
    "Reference",
    "RowMeasure",
    "TrainingScores",
    "forget_scores",
    "remember_scores",
    "stored_scores",
]
