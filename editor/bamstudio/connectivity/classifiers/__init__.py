"""This package turns messages of unknown shape into events, with XPath tests and XSLT stylesheets."""
