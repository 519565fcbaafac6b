"""Reads every file format into one record type, and writes every format from it."""
