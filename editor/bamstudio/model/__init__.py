"""The metamodel, and typed views of a model's XML."""
