"""This package holds the metamodel, and typed views of a model's XML."""
