import click
from rich.text import Text

from inspector.catalog.families import Family, families
from inspector.catalog.local import LocalModel, local_models
from inspector.cli import options
from inspector.cli.output import Format, palette, print_json, show
from inspector.display.text import heading, say, table


@click.command("families")
@options.output_format()
def command(output_format: Format) -> None:
    """List the families, and the tokenizers that are already on this computer.

    \b
    Example:
      tokview families
    """
    local = local_models()
    if output_format is Format.JSON:
        listed = [_family_json(family) for family in families().values()]
        print_json({"families": listed, "local": [_local_json(model) for model in local]})
        return
    _show_families()
    if local:
        _show_local(local)


def _family_json(family: Family) -> dict[str, object]:
    return {
        "name": family.name,
        "models": family.models,
        "aliases": family.aliases,
        "vocabulary": family.vocabulary or family.name,
        "source": family.origin,
        "state": family.state,
        "here": family.is_here,
    }


def _local_json(model: LocalModel) -> dict[str, object]:
    return {"name": model.name, "store": model.store, "path": str(model.path)}


def _show_families() -> None:
    colours = palette()
    rows = []
    for family in families().values():
        colour = colours.good if family.is_here else colours.muted
        rows.append((family.name, family.models, say(family.state, colour), family.origin))
    show(table(["family", "models", "here", "from"], rows, colours))


def _show_local(models: list[LocalModel]) -> None:
    colours = palette()
    rows = [(model.name, model.store) for model in models]
    show(Text(), heading("On this computer", colours), table(["-m", "found in"], rows, colours))
