"""CART's searches, compiled."""
