"""One grower and its editor, and a package for each method."""
