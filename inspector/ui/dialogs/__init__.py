"""The small screens that open over another."""
