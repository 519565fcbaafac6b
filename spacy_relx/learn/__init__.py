"""The mathematics: arrays in, arrays out. Nothing here imports spaCy."""
