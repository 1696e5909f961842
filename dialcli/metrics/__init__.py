"""Pure functions: overlap, agreement and intervals."""
