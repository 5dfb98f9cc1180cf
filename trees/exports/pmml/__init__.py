"""A tree as a PMML model."""
