"""The expression language, a scalar subset of XPath 2.0: parsing, types, functions and code generation."""
