"""How one family turns a text into ids, stage by stage and merge by merge."""
