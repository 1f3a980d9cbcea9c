"""Business events: their definitions, their fields, and the files that hold them."""
