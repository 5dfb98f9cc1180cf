"""CHAID on count tables. Nothing here knows where the rows are kept."""
