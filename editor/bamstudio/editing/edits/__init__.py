"""This package plans the basic changes to a model: setting fields, and adding, moving, linking and copying elements."""
