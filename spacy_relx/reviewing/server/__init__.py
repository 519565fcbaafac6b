"""The review page: a local server over a `ReviewSession`, and its static files."""
