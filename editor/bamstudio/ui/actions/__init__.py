"""This package holds the code that menus, buttons and shortcuts run."""
