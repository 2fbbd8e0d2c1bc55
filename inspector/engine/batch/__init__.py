"""The engine for long texts and for many at once. It gives the same records as the plain one, which defines them.

A stage takes many pieces in one array and works on them with NumPy. Where it can, it only finds the stretches that
matter, and asks the plain stage about one of each. Importing NumPy is slow, so only a long text leads here.
"""
