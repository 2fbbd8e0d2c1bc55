"""The best sum up to each letter of a stretch, rounded just as the plain loop of `engine/models/unigram.py` rounds it.

Each sum depends on the one before, so the stretch is cut into windows that are searched side by side, a letter of each
a round. A window starts from a guess at the sums that the one before it hands on. The first needs no guess, so it is
right, and so is each next one that started from exactly what it was then handed. The others are searched again.

A few passes do, since best paths soon meet: a bad guess only moves all that a window hands on by the same amount.

    started from   0   0   0       so the next guesses are   0  -50  -110
    handed on    -50 -60 -40
"""

import numpy as np

from inspector.engine.batch.ragged import Array

WINDOW = 24
# The first passes take every window. Later ones take _GROWTH times as many as were just settled, or else ever fewer,
# so that a text in which guesses keep failing still takes time in proportion to its length.
_FULL_PASSES = 2
_GROWTH = 8
# Up to this many windows, a pass takes hardly longer than for one.
_FEW_WINDOWS = 64
# In windows.
_LONGEST_PERIOD = 32


def best_sums(scores: Array, starts_piece: Array, pending: Array, limit: float) -> Array:
    """The sums from which entries go on. They stop short of the first that is beyond the limit.

    `scores[letter, length - 1, window]` is that of the entry that starts there. `pending` has the sums with which
    earlier entries reach the first few letters.
    """
    count = scores.shape[2]
    # Each of these has a column for each window.
    resets = np.ascontiguousarray(starts_piece.reshape(count, WINDOW).T)
    sums = np.zeros((WINDOW + len(pending), count), pending.dtype)
    guesses = np.zeros((len(pending), count), pending.dtype)
    guesses[:, 0] = pending
    started_from = guesses.copy()
    is_fresh = np.asarray(resets.any(axis=0))
    settled = 0
    reach = count
    passes = 0
    while settled < count:
        some = slice(settled, settled + reach)
        started_from[:, some] = guesses[:, some]
        sums[:, some] = _searched(scores[:, :, some], resets[:, some], guesses[:, some])
        rest = slice(settled, count)
        handed_on = sums[WINDOW:, rest]
        is_wrong = (handed_on[:, :-1] != started_from[:, settled + 1 :]).any(axis=0)
        gained = 1 + int(np.append(is_wrong, True).argmax())
        if np.abs(sums[:WINDOW, settled : settled + gained]).max() > limit:
            break
        guesses[:, settled + 1 :] = _next_guesses(started_from[:, rest], handed_on, is_fresh[rest])
        settled += gained
        passes += 1
        if passes >= _FULL_PASSES:
            reach = max(_FEW_WINDOWS, _GROWTH * gained, reach // 2)
        if gained == 1 and settled < count:
            reach = max(reach, _guess_along_run(scores[:, 0], guesses, settled))
    in_order: Array = sums[:WINDOW].T.ravel()
    is_beyond = np.abs(in_order) > limit
    return in_order[: np.append(is_beyond, True).argmax()]


def _searched(scores: Array, resets: Array, pending: Array) -> Array:
    """For each window a column: the sum at each of its letters, and then those that it hands on."""
    longest, count = pending.shape
    sums = np.full((WINDOW + longest, count), -np.inf, pending.dtype)
    sums[:longest] = pending
    offers = np.empty_like(sums[:longest])
    has_reset = np.asarray(resets.any(axis=1))
    for letter in range(WINDOW):
        if has_reset[letter]:
            np.putmask(sums[letter], resets[letter], 0)
        np.add(sums[letter], scores[letter], out=offers)
        ahead = sums[letter + 1 : letter + 1 + longest]
        np.fmax(ahead, offers, out=ahead)
    return sums


def _next_guesses(started_from: Array, handed_on: Array, is_fresh: Array) -> Array:
    """What each window hands on, moved by the errors of all before it. A window in which a piece starts has none."""
    errors = np.append(0.0, (handed_on[0, :-1] - started_from[0, 1:]).cumsum(dtype=np.float64))
    last_fresh = np.maximum.accumulate(np.where(is_fresh, np.arange(len(is_fresh)), 0))
    shifts = (errors - errors[last_fresh]).astype(handed_on.dtype)
    guesses: Array = handed_on[:, :-1] + shifts[:-1]
    return guesses


def _guess_along_run(single_scores: Array, guesses: Array, settled: int) -> int:
    """In a run such as `-----` best paths never meet, but the sums repeat, each time lower by the same amount.

    Carries that on from the settled windows for as long as the text repeats too, and gives the number of guesses made.
    """
    recent = guesses[:, max(settled - _LONGEST_PERIOD, 0) : settled + 1]
    shapes = recent - recent[0]
    is_alike = (shapes[:, :-1] == shapes[:, -1:]).all(axis=0)
    if not is_alike.any():
        return 0
    period = 1 + int(is_alike[::-1].argmax())
    first = settled - period
    repeats = (single_scores[:, settled:] == single_scores[:, first:-period]).all(axis=0)
    count = int(np.append(repeats, False).argmin())
    turns, phases = np.divmod(np.arange(count) + period, period)
    drop = guesses[0, settled] - guesses[0, first]
    # The first is no guess, and must stay as it is.
    guesses[:, settled + 1 : settled + count] = (guesses[:, first + phases] + turns * drop)[:, 1:]
    return count
