"""Plumbing that knows nothing of relations: the cache, workers, optional libraries and wording."""
