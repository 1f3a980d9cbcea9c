"""This package is the desktop application's user interface. No other package imports Qt."""
