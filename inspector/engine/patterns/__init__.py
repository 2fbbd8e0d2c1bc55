"""Split patterns: read in the dialect of their source, matched as the reference libraries match them."""
