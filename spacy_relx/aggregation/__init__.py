"""Facts of a whole corpus, and their exports."""
