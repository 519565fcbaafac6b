"""Who is meant: short names, acronyms and pronouns."""
