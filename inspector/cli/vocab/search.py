from collections.abc import Sequence
from functools import cache
from typing import get_args

import click

from inspector.analysis.vocab.browse import Browser, Order, Overlap, SearchBy, overlap
from inspector.analysis.vocab.scripts import SCRIPTS
from inspector.cli import options
from inspector.cli.inputs import Named, argument_text, refuse_unused
from inspector.cli.output import audited, palette, print_json, show
from inspector.cli.vocab.audit import STATUS_NAMES, named_statuses
from inspector.display.text import heading, plural
from inspector.display.vocab import overlap_report, slot_table
from inspector.errors import TokviewError

_SORTED_EXAMPLES = 10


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
    "--sort", "order", type=click.Choice(get_args(Order)), default="id", help="length puts the longest first."
)
@click.option("--limit", type=click.IntRange(0), help="At most this many slots; 0 is all. A table shows 50.")
@options.output_format()
def command(
    query: str,
    named: Named,
    by: SearchBy,
    status_names: tuple[str, ...],
    script: str | None,
    order: Order,
    limit: int | None,
    output_format: str,
) -> None:
    """Search the slots by text, id, hex, stored spelling or regex. With two -m, compare two vocabularies.

    \b
    Examples:
      tokview vocab -m qwen3 æĺ¯
      tokview vocab -m gpt2 "/^ Solid/"
      tokview vocab -m gpt2 -m smollm2
    """
    if len(named.names) not in (1, 2):
        raise TokviewError("name one tokenizer with -m to search it, or two to compare them")
    query = argument_text(query)
    if not query:
        refuse_unused("without a QUERY", {"--by": by != "auto"})
    statuses = named_statuses(status_names)

    audit_once = cache(audited)

    def chosen(browser: Browser) -> Sequence[int]:
        found = browser.search(query, by)
        return browser.narrowed(found, audit_once(browser.tokenizer) if statuses else None, statuses, script, order)

    browser, *others = map(Browser, named.load())
    if others:
        if limit is None and order != "id" and output_format == "table":
            limit = _SORTED_EXAMPLES
        _compare(browser, others[0], overlap(browser, others[0], chosen), limit, output_format)
        return
    found = chosen(browser)
    audit = audit_once(browser.tokenizer)
    shown = found[: (50 if limit is None and output_format == "table" else limit) or None]
    if output_format == "table":
        detail = plural(len(found), "slot") + f", the first {len(shown):,} shown (see --limit)" * (
            len(shown) < len(found)
        )
        show(
            heading(browser.tokenizer.name, palette(), detail),
            *([slot_table(browser, audit, shown, palette())] if shown else []),
        )
        return
    slots = [
        slot._asdict()
        | {
            "bytes": slot.bytes.hex(),
            "text": slot.bytes.decode(errors="backslashreplace"),
            "parents": slot.parents and [p.hex() for p in slot.parents],
            "status": audit.status(slot.id),
        }
        for slot in map(browser.slot, shown)
    ]
    print_json({"name": browser.tokenizer.name, "count": len(found), "slots": slots})


def _compare(first: Browser, second: Browser, found: Overlap, limit: int | None, output_format: str) -> None:
    if output_format == "table":
        show(overlap_report(first.tokenizer, second.tokenizer, found, limit, palette()))
        return
    counts = {f"{key}_count": len(value) for key, value in found._asdict().items()}
    names = [first.tokenizer.name, second.tokenizer.name]
    print_json({"families": names, **counts, "same_id_count": found.same_ids, **found.first(limit or None)._asdict()})
