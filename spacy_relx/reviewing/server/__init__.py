"""Serves the review page: a local web server over a `ReviewSession`, and its static files."""
