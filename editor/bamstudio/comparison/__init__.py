"""This package compares two models element by element. Layout, comments and the spelling of defaults do not count."""
