"""A user's rows as a file: scored rows, a node's rows or a sample."""
