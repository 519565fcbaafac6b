"""Reading a dependency parse: labels, clauses, paths, and the graph of a sentence."""
