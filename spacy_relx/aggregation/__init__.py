"""Gathers the relations of a whole corpus into facts, and exports them."""
