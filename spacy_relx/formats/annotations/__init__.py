"""Reads and writes the files of annotation tools and research corpora.

Each format has a module, which `registry.py` lists. It defines some of these functions:

- `fits` says whether a JSON value, or the start of a file, is in the format.
- `entries` splits a file into its records, if it is not plain JSON.
- `parse` turns one entry into a `Draft`.
- `write` saves `OutgoingRecord`s.
"""
