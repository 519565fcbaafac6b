"""Running the sources of labels on a corpus, and joining what they say into a lesson."""
