"""Databases and clusters: sessions with them, and counting and sampling in place."""
