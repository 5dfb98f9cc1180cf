"""Files to take away. `formats` lists them."""
