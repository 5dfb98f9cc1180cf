"""The loops that numba compiles. Everything outside this package is plain Python and numpy."""

from trees.chaid.kernels import binning, cells, counting, grouping, pooling, rows
from trees.chaid.kernels.compiler import is_cached, warm_up

__all__ = ["binning", "cells", "counting", "grouping", "is_cached", "pooling", "rows", "warm_up"]
