"""A discovered relation type, and how it is described."""
