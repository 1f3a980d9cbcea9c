"""This package is the service's web page: the dashboard, the cases and the inbox, rendered from templates."""

from bamstudio.service.web.pages import case_list, case_page, dashboard, filter_page, inbox  # noqa: F401 - they add to ROUTES
