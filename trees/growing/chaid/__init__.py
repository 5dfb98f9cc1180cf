"""CHAID, Exhaustive CHAID, and Park and Cho's method."""
