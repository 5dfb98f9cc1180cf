"""CHAID's loops that numba compiles."""
