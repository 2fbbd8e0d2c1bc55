import sys
from typing import NamedTuple

import click

from inspector.analysis.vocab.audit import ANY_DEAD, Audit, Status, audit_of, statuses_named
from inspector.analysis.vocab.training import THRESHOLD, TrainingScores, forget_scores, stored_scores
from inspector.cli import options
from inspector.cli.inputs import Named, refuse_unused
from inspector.cli.output import Format, palette, print_json, progress_bar, show
from inspector.engine.tokenizer import Tokenizer

STATUS_NAMES = click.Choice([*map(str, Status), ANY_DEAD])


class _Audited(NamedTuple):
    tokenizer: Tokenizer
    audit: Audit
    scores: TrainingScores | None
    # They are there, though empty, for weights that give no score.
    has_score_fields: bool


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
@click.option(
    "--weights",
    "source",
    metavar="SOURCE",
    help="Find the tokens that a model hardly learned, from a model folder, a safetensors or GGUF file, or a hub repo. "
    "The family remembers the scores. Without -m, the model's own tokenizer is used.",
)
@click.option("--forget-weights", "forgets", is_flag=True, help="Forget the scores that --weights gave this family.")
@options.output_format(Format.JSONL)
def command(
    *, named: Named, status_names: tuple[str, ...], source: str | None, forgets: bool, output_format: Format
) -> None:
    """Sort every slot by status: a live one has a text that emits it, a dead one has a reason.

    \b
    Examples:
      tokview audit -m qwen3
      tokview audit -m qwen3 --status normalized-away
      tokview audit -m gpt2 --format jsonl
      tokview audit --weights distilbert/distilgpt2
    """
    if source is None:
        tokenizer = named.load_one()
        family = named.names[0]
        if forgets:
            forget_scores(tokenizer)
        scores = stored_scores(tokenizer)
    else:
        refuse_unused("with --weights, which replaces the scores", {"--forget-weights": forgets})
        # Imported here, since it loads NumPy.
        from inspector.cli.vocab.weights import scored

        tokenizer, family, scores = scored(named, source)
    with progress_bar() as progress:
        audit = audit_of(tokenizer, progress)
    report = _Audited(tokenizer, audit, scores, has_score_fields=bool(scores or source))
    listed = audit.ids_with_any(statuses_named(status_names))
    if output_format is Format.JSONL:
        every_id = range(tokenizer.vocabulary.size)
        for id in listed if status_names else every_id:
            print_json(_slot_as_json(report, id))
    elif output_format is Format.JSON:
        print_json(_audit_as_json(report, listed))
    else:
        _show(report, family, listed, with_summary=not status_names)


def _show(report: _Audited, family: str, listed: list[int], *, with_summary: bool) -> None:
    # Imported here, so that JSON is written without loading Rich.
    from inspector.display.training import ranking_command, training_summary
    from inspector.display.vocab import audit_summary, finding_line

    tokenizer, audit, scores, _ = report
    if with_summary:
        show(audit_summary(tokenizer, audit, palette()))
    if with_summary and scores:
        show("", training_summary(tokenizer, audit, scores, palette()))
        sys.stdout.write(f"\nTo rank every slot: {ranking_command(family)}\n")
    for id in listed:
        sys.stdout.write(finding_line(tokenizer, audit, id) + "\n")


def _audit_as_json(report: _Audited, listed: list[int]) -> dict[str, object]:
    audit = report.audit
    described: dict[str, object] = {
        "name": report.tokenizer.name,
        "slots": report.tokenizer.vocabulary.size,
        "dead": audit.dead_count,
        "counts": {status: audit.count(status) for status in Status},
        "bytes_without_slot": audit.bytes_without_slot,
        "merges_naming_missing_tokens": audit.merges_naming_missing_tokens,
        "merges_that_never_fire": audit.merges_that_never_fire,
        "listed": [_slot_as_json(report, id) for id in listed],
    }
    if report.has_score_fields:
        described["weights"] = _weights_as_json(report)
    return described


def _weights_as_json(report: _Audited) -> dict[str, object] | None:
    scores = report.scores
    if not scores:
        return None
    return {
        "model": scores.model,
        "tensor": scores.tensor,
        "tied": scores.is_tied,
        "measure": scores.measure,
        "reference": scores.reference,
        "vocabulary_checked": scores.is_vocabulary_checked,
        "padding_rows": len(scores.padding),
        "threshold": THRESHOLD,
        "candidates": [_slot_as_json(report, id) for id in scores.candidates],
        "low_added_tokens": [_slot_as_json(report, id) for id in scores.low_added],
    }


def _slot_as_json(report: _Audited, id: int) -> dict[str, object]:
    vocabulary = report.tokenizer.vocabulary
    finding = report.audit.finding(id, vocabulary)
    described: dict[str, object] = {
        "id": id,
        "bytes": vocabulary.uncached_bytes_of(id).hex(),
        "status": finding.status,
        "dead": finding.status.is_dead,
        "witness": finding.witness,
        "reason": finding.reason,
    }
    if report.has_score_fields:
        described.update(score_as_json(report.scores, id))
    return described


def score_as_json(scores: TrainingScores | None, id: int) -> dict[str, object]:
    if not scores:
        return {"training": None, "under_trained": False}
    return {"training": scores.score(id), "under_trained": scores.is_candidate(id)}
