from typing import get_args

import click

from inspector.analysis.vocab.audit import Status, statuses_named
from inspector.analysis.vocab.browse import Order, Slot
from inspector.analysis.vocab.query import SearchBy
from inspector.analysis.vocab.scripts import SCRIPTS
from inspector.analysis.vocab.search import FoundSlots, Overlap, SlotChoice, find_overlap, find_slots
from inspector.cli import options
from inspector.cli.inputs import Named, argument_text, refuse_unused
from inspector.cli.output import Format, palette, print_json, progress_bar, show, waiting_bar
from inspector.cli.vocab.audit import STATUS_NAMES, score_as_json
from inspector.display.vocab import overlap_report, search_report
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError

_SLOTS_IN_A_TABLE = 50
_SORTED_EXAMPLES = 10
_LONG_LISTING = 10_000


@click.command("vocab", cls=options.StrictCommand)
@click.argument("query", default="")
@options.families
@click.option(
    "--by",
    type=click.Choice(get_args(SearchBy)),
    default="auto",
    help="How to read QUERY; auto tries every way, and takes /…/ as a regex.",
)
@click.option(
    "--status",
    "status_names",
    type=STATUS_NAMES,
    metavar="STATUS",
    multiple=True,
    help="Only slots with this status, or dead.",
)
@click.option(
    "--script",
    type=click.Choice(SCRIPTS, case_sensitive=False),
    metavar="SCRIPT",
    help=f"Only slots in one of: {', '.join(SCRIPTS)}.",
)
@click.option(
    "--sort",
    "order",
    type=click.Choice(get_args(Order)),
    default="id",
    help="length puts the longest first, and training the least trained.",
)
@click.option("--limit", type=click.IntRange(0), help="At most this many slots; 0 is all. A table shows 50.")
@options.output_format()
def command(
    *,
    query: str,
    named: Named,
    by: SearchBy,
    status_names: tuple[str, ...],
    script: str | None,
    order: Order,
    limit: int | None,
    output_format: Format,
) -> None:
    """Search the slots by text, id, hex, stored spelling or regex. With two -m, compare two vocabularies.

    \b
    Examples:
      tokview vocab -m qwen3 æĺ¯
      tokview vocab -m gpt2 "/^ Solid/"
      tokview vocab -m gpt2 --sort training
      tokview vocab -m gpt2 -m smollm2
    """
    if len(named.names) not in (1, 2):
        raise TokviewError("name one tokenizer with -m to search it, or two to compare them")
    query = argument_text(query)
    if not query:
        refuse_unused("without a QUERY", {"--by": by != "auto"})
    choice = SlotChoice(query, by, statuses_named(status_names), script, order)
    tokenizers = named.load()
    if len(tokenizers) == 1:
        _search(tokenizers[0], choice, limit, output_format)
    else:
        first, second = tokenizers
        _compare(first, second, choice, limit, output_format)


def _search(tokenizer: Tokenizer, choice: SlotChoice, limit: int | None, output_format: Format) -> None:
    if limit is None and output_format is Format.TABLE:
        limit = _SLOTS_IN_A_TABLE
    with progress_bar() as progress:
        found = find_slots(tokenizer, choice, limit or None, progress)
    if output_format is Format.TABLE:
        with waiting_bar("drawing", is_long=len(found.shown) > _LONG_LISTING):
            report = search_report(found, palette())
        show(report)
    else:
        print_json(_found_as_json(found))


def _compare(first: Tokenizer, second: Tokenizer, choice: SlotChoice, limit: int | None, output_format: Format) -> None:
    with progress_bar() as progress:
        overlap = find_overlap(first, second, choice, progress)
    if output_format is not Format.TABLE:
        print_json(_overlap_as_json([first.name, second.name], overlap, limit))
        return
    # Examples from all over a list would not show its order.
    if limit is None and choice.order != "id":
        limit = _SORTED_EXAMPLES
    show(overlap_report(first, second, overlap, limit, palette()))


def _found_as_json(found: FoundSlots) -> dict[str, object]:
    slots = [_slot_as_json(found.browser.slot(id), status) for id, status in found.shown.items()]
    if found.scores:
        for id, slot in zip(found.shown, slots):
            slot.update(score_as_json(found.scores, id))
    spells = None
    if found.spelling:
        data, ids = found.spelling
        spells = {"bytes": data.hex(), "text": data.decode(errors="backslashreplace"), "ids": ids}
    return {"name": found.browser.tokenizer.name, "count": found.total, "slots": slots, "spells": spells}


def _slot_as_json(slot: Slot, status: Status) -> dict[str, object]:
    parents = None
    if slot.parents:
        parents = [parent.hex() for parent in slot.parents]
    return {
        "id": slot.id,
        "parents": parents,
        "bytes": slot.bytes.hex(),
        "spelling": slot.spelling,
        "rank": slot.rank,
        "score": slot.score,
        "text": slot.bytes.decode(errors="backslashreplace"),
        "status": status,
    }


def _overlap_as_json(names: list[str], overlap: Overlap, limit: int | None) -> dict[str, object]:
    shown = overlap.cut_to(limit or None)
    return {
        "families": names,
        "shared_count": len(overlap.shared),
        "only_first_count": len(overlap.only_first),
        "only_second_count": len(overlap.only_second),
        "same_id_count": overlap.same_ids,
        "shared": shown.shared,
        "only_first": shown.only_first,
        "only_second": shown.only_second,
    }
