"""What follows from a model's entries, takes a while to work out, and so is stored in a pack."""

from msgspec.structs import replace

from inspector.engine.entries import sort_order
from inspector.engine.merge_table import MergeTable
from inspector.engine.models import encoder_for
from inspector.engine.spec import Bpe, Spec


def with_columns(spec: Spec) -> Spec:
    """With what the batch loop needs before it can start. This does not import NumPy."""
    encoder = encoder_for(spec.model)
    return replace(spec, model=replace(spec.model, columns=encoder.columns, word_joiners=encoder.word_joiners))


def worked_out(spec: Spec) -> Spec:
    """With the columns, and with what lets the plain loop start at once and skip most merging."""
    spec = with_columns(spec)
    if not isinstance(spec.model, Bpe):
        return spec
    table = MergeTable(spec.model)
    model = replace(spec.model, columns=table.firing_columns, unmergeable=table.unmergeable)
    # Only these models have a way through the plain loop that needs no dict.
    if table.is_plain_bytes:
        merge_order = sort_order(table.ranks) if model.merges else b""
        model = replace(model, entry_order=sort_order(table.entry_ids), merge_order=merge_order)
    return replace(spec, model=model)
