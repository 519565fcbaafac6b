"""Runs a review: stores what a user decides about a corpus, and trains models on it.

Start at `session.py`. `store.py` is the database, `workspace.py` derives the current state from it,
and each attribute of a `ReviewSession` has a module of its own. The `draft*` modules hold the model
of a review that has a judge; `active_learner.py` and `final_model.py` hold those of any other.
"""
