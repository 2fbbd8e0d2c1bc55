from pathlib import Path

import click

from inspector.catalog.families import families, find_family, unknown_family_message
from inspector.catalog.fetch import fetch_family, fetch_repo
from inspector.catalog.loader import is_damaged, is_repo_id
from inspector.cli import options
from inspector.cli.inputs import Named
from inspector.cli.output import hint, progress_bar
from inspector.errors import TokviewError


@click.command("fetch")
@click.argument("wanted", nargs=-1, metavar="FAMILY…", shell_complete=options.complete_family)
@click.option("--all", "everything", is_flag=True, help="Every family that is not here yet.")
@click.option("--from", "copy", type=options.PATH, metavar="PATH", help="Take a local copy instead of downloading.")
@options.rules
def command(wanted: tuple[str, ...], everything: bool, copy: Path | None, named: Named) -> int:
    """Download a family or a Hugging Face repo's tokenizer, check it, and keep it as a pack.

    \b
    Examples:
      tokview fetch deepseek-v3 o200k
      tokview fetch o200k --from o200k_base.tiktoken
    """
    names = wanted + tuple(name for name, family in families().items() if everything and not family.bundled)
    if not names or (copy and (len(names) > 1 or not find_family(names[0]))):
        raise TokviewError(
            "--from is for one family of the catalog" if copy else "name a family to fetch, or use --all"
        )
    if unknown := next((name for name in names if not find_family(name) and not is_repo_id(name)), None):
        raise TokviewError(unknown_family_message(unknown))
    status = 0
    for name in names:
        try:
            click.echo(_fetch(name, copy, named))
        except TokviewError as error:
            hint(str(error))
            status = 2
    return status


def _fetch(name: str, copy: Path | None, named: Named) -> str:
    family = find_family(name)
    if family and (family.bundled or (family.is_here and not copy and not is_damaged(family.pack_path))):
        return f"{family.name} is already here ({family.state})"
    with progress_bar() as progress:
        spec = fetch_family(family, progress, copy) if family else fetch_repo(name, progress, named.like, named.pattern)
    if spec.source.note:
        hint(f"{name}: {spec.source.note}")
    sizes = f"{len(spec.model.entries):,} entries, {len(spec.added):,} added tokens"
    return f"{family.name if family else name} is here: {sizes}"
