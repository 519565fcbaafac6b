"""What a person reads of a fitted model: examples, explanations and discovered clusters."""
