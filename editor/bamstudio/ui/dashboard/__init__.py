"""The Dashboard mode."""
