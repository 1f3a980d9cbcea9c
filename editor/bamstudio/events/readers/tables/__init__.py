"""Reads events from CSV, TSV and xlsx tables as people save them."""
