"""This package plants one mistake at a time in a model, to find those that its tests do not notice."""
