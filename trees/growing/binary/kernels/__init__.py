"""The search for surrogates, compiled."""
