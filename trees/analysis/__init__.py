"""From a source and settings to a result: sample, grow, compare."""
