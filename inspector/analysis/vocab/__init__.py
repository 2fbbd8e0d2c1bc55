"""A vocabulary's slots: searching them, and auditing which can be emitted."""
