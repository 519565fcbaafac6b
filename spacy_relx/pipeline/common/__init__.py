"""What several components have in common: checks, saving, and writing relations."""
