"""This package plans and carries out the change from the model that a store last ran to another version of it."""
