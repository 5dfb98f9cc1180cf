"""A result as PowerPoint slides."""
