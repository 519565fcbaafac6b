"""The base classes of the components that are fitted, and their parts."""
