"""What a person can inspect in a fitted model: examples, explanations and discovered clusters."""
