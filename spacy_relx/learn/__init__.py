"""The learning algorithms, on plain arrays. Nothing here imports spaCy."""
