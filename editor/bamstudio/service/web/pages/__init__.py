"""This package is the service's web page: the dashboard, the cases and the inbox, rendered from templates."""

from bamstudio.service.web.pages import case_page, dashboard, inbox  # noqa: F401 - they add to ROUTES
