"""The tree of all that is open."""
