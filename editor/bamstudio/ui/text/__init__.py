"""This package holds the text editors: the XML tab and the expression fields."""
