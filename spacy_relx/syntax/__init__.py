"""Interprets a dependency parse: its labels, clauses and paths, and the graph of a sentence."""
