"""Thinc layers that combine: token input, encoder, pooling and bags; and the joint models."""
