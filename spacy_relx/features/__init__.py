"""Turns candidate pairs into blocks of sparse and dense features."""
