"""Name to `Spec`: bundled, downloaded, or found on this computer."""
