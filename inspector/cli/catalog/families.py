import click
from rich.text import Text

from inspector.catalog.families import families
from inspector.catalog.local import local_models
from inspector.cli import options
from inspector.cli.output import palette, print_json, show
from inspector.display.text import heading, say, table


@click.command("families")
@options.output_format()
def command(output_format: str) -> None:
    """List the families, and the tokenizers that are already on this computer.

    \b
    Example:
      tokview families
    """
    local = local_models()
    if output_format == "json":
        listed = [
            {
                "name": f.name,
                "models": f.models,
                "aliases": f.aliases,
                "vocabulary": f.vocabulary or f.name,
                "source": f.origin,
                "state": f.state,
                "here": f.is_here,
            }
            for f in families().values()
        ]
        found = [{"name": model.name, "store": model.store, "path": str(model.path)} for model in local]
        print_json({"families": listed, "local": found})
        return
    colours = palette()
    rows = (
        (f.name, f.models, say(f.state, colours.good if f.is_here else colours.muted), f.origin)
        for f in families().values()
    )
    show(table(["family", "models", "here", "from"], rows, colours))
    if local:
        show(
            Text(),
            heading("On this computer", colours),
            table(["-m", "found in"], (model[:2] for model in local), colours),
        )
