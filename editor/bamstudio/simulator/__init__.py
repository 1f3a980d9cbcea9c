"""This package is the simulation behind the window. It runs in a process of its own, and is seen through snapshots."""
