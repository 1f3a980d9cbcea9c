"""This package holds the Dashboard mode, which shows a simulation's figures as gadgets that the user can arrange."""
