"""This package plans changes to a project as text replacements. Nothing here applies them."""
