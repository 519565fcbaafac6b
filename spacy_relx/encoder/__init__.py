"""A frozen masked language model, from text and offsets to vectors. It knows nothing of spaCy."""
