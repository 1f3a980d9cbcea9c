"""Editors of text: the XML tab and expression fields."""
