"""Fitting a whole pipeline: loading its corpus, gathering labels, and reporting on the fit."""
