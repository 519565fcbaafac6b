"""Whose fact it is: which of the names in a sentence are really party to a relation."""
