"""This package counts, simplifies, lays out and draws the process map of a log of cases."""
