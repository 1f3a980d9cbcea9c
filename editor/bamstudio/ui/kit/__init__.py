"""This package holds the widgets, colours and icons that any view can use."""
