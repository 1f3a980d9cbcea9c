"""This package parses, type-checks and compiles the expression language, a scalar subset of XPath 2.0."""
