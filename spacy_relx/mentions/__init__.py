"""Finding the mentions of a Doc, before they are linked or paired."""
