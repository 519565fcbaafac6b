"""Encodes pairs of mentions with a frozen masked language model. It knows nothing of spaCy."""
