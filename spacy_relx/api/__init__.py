"""The public functions: `fit`, and a twin of each command."""
