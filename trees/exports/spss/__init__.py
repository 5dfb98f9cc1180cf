"""A tree as SPSS syntax."""
