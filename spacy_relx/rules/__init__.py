"""Reads relation rules, and finds the pairs that they match."""
