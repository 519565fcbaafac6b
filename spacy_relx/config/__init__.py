"""The components' names and settings, and how a config's values are checked."""
