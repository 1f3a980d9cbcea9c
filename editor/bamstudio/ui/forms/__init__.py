"""This package builds forms from the metamodel, with one widget for each kind of field."""
