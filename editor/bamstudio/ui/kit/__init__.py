"""Widgets, colours and icons that know nothing of any one view."""
