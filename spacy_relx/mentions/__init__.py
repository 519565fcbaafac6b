"""Finding the mentions of a Doc, and pairing them into the candidates for a relation."""
