from pathlib import Path

import click

from inspector.catalog.files import file_at, naming, with_provenance
from inspector.catalog.targets import resolve
from inspector.cli import options
from inspector.cli.inputs import Named, refuse_unused
from inspector.cli.output import save, show
from inspector.display.text import say
from inspector.engine.shortcuts import worked_out
from inspector.formats.pack import known_unmergeable, write_pack


@click.command("pack", cls=options.StrictCommand)
@click.argument("source", shell_complete=options.complete_family)
@click.argument("out", type=options.PATH)
@click.option("--bare", is_flag=True, help="Write the UTOK1 table alone.")
@options.split
@options.rules
def command(source: str, out: Path, bare: bool, named: Named) -> None:
    """Check a tokenizer and write it as a pack, which opens in milliseconds.

    \b
    Examples:
      tokview pack tokenizer.json model.pack
      tokview pack tokenizer.json table.bin.zst --bare
    """
    if bare:
        refuse_unused("in a bare table", {"--split": named.split is not None})
    spec = named._replace(names=[source]).load_one().spec
    target = resolve(source).target
    inputs: list[Path] = []
    with naming(source):
        if isinstance(target, Path):
            file = file_at(target)
            inputs = file.inputs()
            if not spec.source.sha256:
                spec = with_provenance(spec, file, target.absolute().name)
        spec = worked_out(spec)
        content = write_pack(spec, bare=bare)
    save(out, content, inputs=tuple(inputs))
    unreached = known_unmergeable(spec)
    sizes = f"{len(spec.model.entries):,} entries, of which merging never reaches {len(unreached):,}"
    show(say(f"Wrote {out}: {sizes}; {len(content):,} bytes."))
