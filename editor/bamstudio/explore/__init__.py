"""This package looks at the instances of a context as cases: their process, their variants and what goes with delay."""
