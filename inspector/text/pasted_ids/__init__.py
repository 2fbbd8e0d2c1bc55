"""Ids as people paste them, and as engines print them.

`listings` takes the formats that give a token and its id side by side. `prefixes` takes a logger's words out of wrapped
lists, and `tables` names a table's cells. `syntax` parses the rest, `lists` finds the lists in that, and `choice` says
which of them are the ids. None of this needs a tokenizer.
"""
