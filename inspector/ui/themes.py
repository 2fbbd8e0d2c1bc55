"""The palettes as Textual themes."""

from textual.theme import Theme

from inspector.display.palette import DARK, Palette


def theme_of(palette: Palette) -> Theme:
    return Theme(
        name=f"tokview-{palette.name}",
        dark=palette.name == DARK.name,
        primary=palette.accent,
        accent=palette.warning,
        foreground=palette.text,
        background=palette.background,
        surface=palette.surface,
        panel=palette.surface,
        success=palette.good,
        warning=palette.warning,
        error=palette.bad,
        variables={"selection": palette.selection, "scrollbar": palette.rule},
    )
