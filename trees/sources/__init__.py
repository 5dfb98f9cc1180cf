"""Files, frames and databases, as coded columns or count tables."""
