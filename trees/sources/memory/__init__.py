"""Running on a table that is in memory, or memory-mapped."""
