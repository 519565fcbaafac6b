"""Finds the qualifiers of a relation in its sentence: its dates, its price, a person's post."""
