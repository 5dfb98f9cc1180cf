"""QUEST (Loh and Shih, 1997)."""
