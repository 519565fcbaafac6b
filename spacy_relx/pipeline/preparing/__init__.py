"""Preparing text: reading a corpus, running pipes over it, and limiting the work."""
