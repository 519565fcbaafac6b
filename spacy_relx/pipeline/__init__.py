"""The spaCy components, one a module, with their base classes and their factories."""
