"""Writes events and tables in the formats of other programs."""
