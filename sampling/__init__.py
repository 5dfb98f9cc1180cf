"""Cubes, and how a sample is shared out among their cells. Nothing here knows of trees."""
