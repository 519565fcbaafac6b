"""The components' names and settings, and how configs and overrides are read."""
