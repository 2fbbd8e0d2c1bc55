import sys

import click

from inspector.analysis.vocab.audit import Audit, Status
from inspector.cli import options
from inspector.cli.inputs import Named
from inspector.cli.output import audited, palette, print_json, show
from inspector.engine.tokenizer import Tokenizer

STATUS_NAMES = click.Choice([*map(str, Status), "dead"])


def named_statuses(names: tuple[str, ...]) -> list[Status]:
    return [status for status in Status if status in names or (status.is_dead and "dead" in names)]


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
@options.output_format("jsonl")
def command(named: Named, status_names: tuple[str, ...], output_format: str) -> None:
    """Sort every slot by status: a live one has a text that emits it, a dead one has a reason.

    \b
    Examples:
      tokview audit -m qwen3
      tokview audit -m qwen3 --status normalized-away
      tokview audit -m gpt2 --format jsonl
    """
    tokenizer = named.load_one()
    audit = audited(tokenizer)
    listed = sorted(id for status in named_statuses(status_names) for id in audit.ids_with(status))
    if output_format == "jsonl":
        for id in listed if status_names else range(tokenizer.vocabulary.size):
            print_json(_slot(tokenizer, audit, id))
    elif output_format == "json":
        totals = {"name": tokenizer.name, "slots": tokenizer.vocabulary.size, "dead": audit.dead_count}
        lists = ("bytes_without_slot", "merges_naming_missing_tokens", "merges_that_never_fire")
        counts = {"counts": {status: audit.count(status) for status in Status}}
        print_json(
            totals
            | counts
            | {key: getattr(audit, key) for key in lists}
            | {"listed": [_slot(tokenizer, audit, id) for id in listed]}
        )
    else:
        from inspector.display.escape import label, one_line
        from inspector.display.vocab import audit_summary, evidence

        if not status_names:
            show(audit_summary(tokenizer, audit, palette()))
        for id in listed:
            text = label(tokenizer.vocabulary.bytes_of(id))
            sys.stdout.write(
                f"{id:>7}  {audit.status(id):<15}  {text}  —  {one_line(evidence(tokenizer, audit, id))}\n"
            )


def _slot(tokenizer: Tokenizer, audit: Audit, id: int) -> dict[str, object]:
    status, witness, reason = audit.finding(id, tokenizer.vocabulary)
    data = tokenizer.vocabulary.uncached_bytes_of(id)
    return {
        "id": id,
        "bytes": data.hex(),
        "status": status,
        "dead": status.is_dead,
        "witness": witness,
        "reason": reason,
    }
