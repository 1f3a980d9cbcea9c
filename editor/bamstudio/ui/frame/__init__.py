"""This package holds what surrounds the modes: the bars, the palette, the welcome page and the saved layout."""
