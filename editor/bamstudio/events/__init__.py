"""This package defines business events and their fields, and reads and writes the files that hold them."""
