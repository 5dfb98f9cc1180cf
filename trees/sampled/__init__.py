"""Growing on a sample: the pilot, intervals, verifying and advice."""
