"""QUEST's sums and tests, compiled."""
