"""Finding mentions, and making them as the user marks them."""
