"""From a file of any format to raw columns. `files` is the way in."""
