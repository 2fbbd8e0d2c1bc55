"""The engine for long texts and for many at once. It gives the same records as the plain one, which defines them.

A stage takes many pieces in one array and works on them with NumPy. Where it can, it only finds the stretches that
matter, and asks the plain stage about one of each. Importing NumPy is slow, so only a long text leads here.

Read `ragged.py` first, since pieces and records both travel as rows in one array. Then `pieces.py` has the ways in
which a stage hands them on, and `pipeline.py` joins the stages. A split takes "to be to" through these forms:

    Pieces     values "to be to"   edges 0 8
    cut        values "to be to"   edges 0 2 5 8    a row for each word; one of each kind is handed on
    records    values A B C        edges 0 1 2 3    a row for each word
    grouped    values A B C        edges 0 3        a row for each piece again
"""
