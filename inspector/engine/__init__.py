"""Text to tokens: one engine that runs any `Spec`."""
