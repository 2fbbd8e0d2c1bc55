import sys

import click

from inspector.analysis.vocab.audit import ANY_DEAD, Audit, Status, audit_of, statuses_named
from inspector.cli import options
from inspector.cli.inputs import Named
from inspector.cli.output import Format, palette, print_json, progress_bar, show
from inspector.engine.tokenizer import Tokenizer

STATUS_NAMES = click.Choice([*map(str, Status), ANY_DEAD])


@click.command("audit", cls=options.StrictCommand)
@options.families
@click.option(
    "--status",
    "status_names",
    type=STATUS_NAMES,
    metavar="STATUS",
    multiple=True,
    help=f"List the slots with this status: {', '.join(STATUS_NAMES.choices)}.",
)
@options.output_format(Format.JSONL)
def command(named: Named, status_names: tuple[str, ...], output_format: Format) -> None:
    """Sort every slot by status: a live one has a text that emits it, a dead one has a reason.

    \b
    Examples:
      tokview audit -m qwen3
      tokview audit -m qwen3 --status normalized-away
      tokview audit -m gpt2 --format jsonl
    """
    tokenizer = named.load_one()
    with progress_bar() as progress:
        audit = audit_of(tokenizer, progress)
    listed = audit.ids_with_any(statuses_named(status_names))
    if output_format is Format.JSONL:
        every_id = range(tokenizer.vocabulary.size)
        for id in listed if status_names else every_id:
            print_json(_slot_as_json(tokenizer, audit, id))
    elif output_format is Format.JSON:
        print_json(_audit_as_json(tokenizer, audit, listed))
    else:
        # Imported here, so that JSON is written without loading Rich.
        from inspector.display.vocab import audit_summary, finding_line

        if not status_names:
            show(audit_summary(tokenizer, audit, palette()))
        for id in listed:
            sys.stdout.write(finding_line(tokenizer, audit, id) + "\n")


def _audit_as_json(tokenizer: Tokenizer, audit: Audit, listed: list[int]) -> dict[str, object]:
    return {
        "name": tokenizer.name,
        "slots": tokenizer.vocabulary.size,
        "dead": audit.dead_count,
        "counts": {status: audit.count(status) for status in Status},
        "bytes_without_slot": audit.bytes_without_slot,
        "merges_naming_missing_tokens": audit.merges_naming_missing_tokens,
        "merges_that_never_fire": audit.merges_that_never_fire,
        "listed": [_slot_as_json(tokenizer, audit, id) for id in listed],
    }


def _slot_as_json(tokenizer: Tokenizer, audit: Audit, id: int) -> dict[str, object]:
    finding = audit.finding(id, tokenizer.vocabulary)
    return {
        "id": id,
        "bytes": tokenizer.vocabulary.uncached_bytes_of(id).hex(),
        "status": finding.status,
        "dead": finding.status.is_dead,
        "witness": finding.witness,
        "reason": finding.reason,
    }
