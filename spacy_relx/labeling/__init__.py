"""The sources of supervision. Each yields weighted labels on pairs."""
