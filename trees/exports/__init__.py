"""A result as files to take away."""
