"""Which loop is the quicker for a text: the plain one, or the batch one with what it costs to start."""

import sys

# The plain loop does about this much in the time that NumPy takes to import.
LONG_TEXT_BYTES = 64_000
# And this much in the time that the batch loop takes for next to nothing.
_WORTH_A_BATCH_BYTES = 8_000


def is_bulk(size: int) -> bool:
    if "numpy" in sys.modules:
        return size >= _WORTH_A_BATCH_BYTES
    return size >= LONG_TEXT_BYTES
