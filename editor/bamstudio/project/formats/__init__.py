"""This package has one module for each kind of file that a project holds beside its model."""
