"""Training and running the Thinc networks."""
