"""Compiled loops that code the values of a column."""
