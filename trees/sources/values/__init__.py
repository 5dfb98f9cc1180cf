"""From raw columns to coded text, numbers and dates, alike for every source. `typing_step` is the way in."""
