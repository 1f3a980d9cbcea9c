"""This package declares every command of the window, in a module for each menu."""
