"""The data as `where` and `derived` leave it: some of its rows, with new columns."""
