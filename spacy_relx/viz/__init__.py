"""Draws relations, facts, clusters and curves as HTML and SVG files that load nothing else."""
