"""Scores relations, clusters and facts against gold data, and checks labeled data for problems."""
