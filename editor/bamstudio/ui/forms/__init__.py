"""Forms, built from the metamodel with one widget for each kind of field."""
