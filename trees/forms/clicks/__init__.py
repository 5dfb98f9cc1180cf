"""Conditions and formulas as they are clicked together. The page's script knows nothing of their syntax."""
