"""A review: what a user decides about a corpus, and the models that follow from it."""
