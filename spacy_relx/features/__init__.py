"""From candidate pairs to sparse and dense feature blocks."""
