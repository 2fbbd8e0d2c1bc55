"""Totals by folder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from inspector.analysis.data.files import FoundFile
from inspector.analysis.data.tallies import Tally, sum_of
from inspector.text.files import STDIN


def folder_totals(files: Sequence[FoundFile], tallies: Sequence[Tally]) -> list[Tally]:
    """Of what was counted in each folder and below it, by name. They go up as far as the folders that were named."""
    directly_in: dict[Path, list[Tally]] = defaultdict(list)
    tops: set[Path] = set()
    for file, tally in zip(files, tallies):
        if not tally.skipped and file.path != STDIN:
            folder = file.path.parent
            directly_in[folder].append(tally)
            tops.add(file.top or folder)

    within: dict[Path, list[Tally]] = defaultdict(list)
    for folder, own in directly_in.items():
        subtotal = sum_of(str(folder), own)
        chain = list(_upwards(folder))
        highest = max(height for height, above in enumerate(chain) if above in tops)
        for above in chain[: highest + 1]:
            within[above].append(subtotal)

    totals = [sum_of(str(folder), within[folder]) for folder in sorted(within)]
    for total in totals:
        total.is_folder = True
    return totals


def _upwards(folder: Path) -> Iterator[Path]:
    for above in (folder, *folder.parents):
        yield above
        # `../a` is in `..`, but that is not in `.`.
        if above.name == "..":
            return
