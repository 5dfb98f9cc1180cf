"""Compiled loops that decode what a database sends."""
