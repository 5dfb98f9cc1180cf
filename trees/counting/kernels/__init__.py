"""The loops over rows and tables that numba compiles."""
