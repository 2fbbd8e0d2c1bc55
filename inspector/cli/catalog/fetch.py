from pathlib import Path

import click

from inspector.catalog.families import Family, families
from inspector.catalog.fetch import fetch_family
from inspector.catalog.files import naming
from inspector.catalog.hub.address import HubAddress
from inspector.catalog.hub.repos import fetch_repo
from inspector.catalog.loader import is_sound
from inspector.catalog.names import split_lists
from inspector.catalog.rules import UserRules
from inspector.catalog.targets import resolve_download
from inspector.cli import options
from inspector.cli.inputs import Named
from inspector.cli.output import hint, progress_bar
from inspector.engine.spec import Spec
from inspector.errors import TokviewError


@click.command("fetch", cls=options.StrictCommand)
@click.argument("wanted", nargs=-1, metavar="FAMILY…", shell_complete=options.complete_family)
@click.option("--all", "everything", is_flag=True, help="Every family that is not here yet, save the gated ones.")
@click.option("--from", "copy", type=options.PATH, metavar="PATH", help="Take a local copy instead of downloading.")
@options.rules
def command(wanted: tuple[str, ...], everything: bool, copy: Path | None, named: Named) -> int:
    """Download a family or a Hugging Face repo's tokenizer, check it, and keep it as a pack.

    \b
    Examples:
      tokview fetch deepseek-v3 o200k
      tokview fetch o200k --from o200k_base.tiktoken
    """
    targets = list(map(resolve_download, split_lists(wanted)))
    if everything:
        targets += _all_families()
    _check_options(targets, copy, named.rules)
    status = 0
    repos: list[Spec] = []
    for target in targets:
        try:
            if isinstance(target, Family):
                _fetch_family(target, copy)
            else:
                repos.append(_fetch_repo(target, named.rules))
        except TokviewError as error:
            hint(str(error))
            status = 2
    if not status:
        named.rules.check_taken(repos)
    return status


def _all_families() -> list[Family]:
    missing = [family for family in families().values() if not family.comes_with_tokview]
    for family in missing:
        if family.gated and not family.is_here:
            hint(f"{family.name} is gated, and is left out; fetch it by name")
    return [family for family in missing if not family.gated]


def _check_options(targets: list[Family | HubAddress], copy: Path | None, rules: UserRules) -> None:
    if not targets:
        raise TokviewError("name a family to fetch, or use --all")
    if copy:
        _check_copy(targets, copy)
    # A family takes no rules, and that can be said before anything is downloaded.
    if all(isinstance(target, Family) for target in targets):
        rules.check_taken([])


def _check_copy(targets: list[Family | HubAddress], copy: Path) -> None:
    first, *others = targets
    if others or not isinstance(first, Family):
        raise TokviewError("--from is for one family of the catalog")
    if first.comes_with_tokview:
        raise TokviewError(f"{first.name} is bundled, so --from applies to nothing; -m {copy} opens that copy")


def _fetch_family(family: Family, copy: Path | None) -> None:
    if family.comes_with_tokview or (not copy and is_sound(family)):
        click.echo(f"{family.name} is already here ({family.state})")
        return
    with progress_bar() as progress:
        spec = fetch_family(family, progress, copy)
    _report(family.name, spec)


def _fetch_repo(address: HubAddress, rules: UserRules) -> Spec:
    with naming(address), progress_bar() as progress:
        spec = fetch_repo(address, rules, progress)
    _report(str(address), spec)
    return spec


def _report(name: str, spec: Spec) -> None:
    if spec.source.note:
        hint(f"{name}: {spec.source.note}")
    entries = len(spec.model.entries)
    added = len(spec.added)
    click.echo(f"{name} is here: {entries:,} entries, {added:,} added tokens")
