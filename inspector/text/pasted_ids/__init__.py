"""Ids as people paste them, and as engines print them.

`listings` takes the formats that give a token and its id side by side, and `indexed` those that number the ids.
`prefixes` takes a logger's words out of wrapped lists, and `tables` names a table's cells. `syntax` parses the rest,
`tags` tells a process id from a list, `lists` finds the lists, and `choice` says which of them are the ids.
None of this needs a tokenizer.
"""
