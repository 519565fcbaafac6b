"""Plumbing that knows nothing of relations: the cache, workers, extras and messages."""
