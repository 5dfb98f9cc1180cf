"""Count tables, and the coded rows that they are counted from."""
