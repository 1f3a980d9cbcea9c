"""This package writes events and tables in the formats of other programs."""
