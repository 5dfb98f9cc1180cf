"""C4.5's search, compiled."""
