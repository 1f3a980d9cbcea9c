"""This package is the service's web page: the dashboard, the cases and the inbox, rendered from templates."""
