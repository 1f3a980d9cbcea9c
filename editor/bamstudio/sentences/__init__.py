"""Says in words what the parts of a model do."""
