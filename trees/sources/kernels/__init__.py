"""Compiled loops that code the columns of data frames."""
