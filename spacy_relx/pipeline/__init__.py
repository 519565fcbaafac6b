"""The spaCy components, one a module. The folders hold what they are built from."""
